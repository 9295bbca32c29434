#pragma once

#include <teacup/state_spouts/state_spout.hpp>

#include "components/wrappers.hpp"

// Changes reach subscribers as numbered tuples on the state stream: (version, key, value, removed). One that is
// new, or has missed a number, asks for the whole table.
namespace teacup {
extern const WiringPass kStateSubscriberWiring;
}

namespace teacup::table_protocol {

/// A subscriber asks for the table with the message (topic, request).
inline constexpr std::string_view kRequest = "send table";
/// The answer is (topic, request, version, key, value, key, value…). A spout that has just opened sends the topic
/// alone.
inline constexpr std::string_view kTable = "table";

/// A version counts up from a number that stands for one start of the spout's task.
inline constexpr int kCountBits = 40;
inline std::int64_t lifeOf(std::int64_t version) { return version >> kCountBits; }
inline std::int64_t firstVersion(TopologyContext& context) { return (lifeOf(drawLife(context)) | 1) << kCountBits; }

/// Holds one task's copies of tables. The bolt finds them through its context.
struct TableCopies {
  static TableCopies& of(TopologyContext& context) { return context.runtime().local<TableCopies>(); }

  std::map<std::string, SubscribedState> byStateSpout;
  /// It is set for a bolt that runs alone, and so has no subscriptions.
  bool takesAnyName = false;
};

}  // namespace teacup::table_protocol
