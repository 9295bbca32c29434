#pragma once

#include <teacup/batches/batch.hpp>
#include <teacup/drpc/components.hpp>
#include <teacup/graph/builder.hpp>

#include <deque>

namespace teacup::drpc {
namespace detail {
struct LinearStep {
  ComponentObject bolt;
  int parallelism;
  /// The keys are streams of the bolt before this one.
  std::map<std::string, Grouping> inputs = {};
  Config conf = {};
};
}  // namespace detail

/// Subscribes a bolt to the one before it, with the methods of a BoltDeclarer. The default is a shuffle grouping. A
/// declarer is valid while its builder lives.
class LinearDRPCInputDeclarer {
  using Self = LinearDRPCInputDeclarer;
  using Kind = Grouping::Kind;

 public:
  explicit LinearDRPCInputDeclarer(detail::LinearStep& step) : step_(&step) {}

  Self& shuffleGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::Shuffle}); }
  Self& localOrShuffleGrouping(std::string_view stream = kDefaultStream) {
    return grouping(stream, {Kind::LocalOrShuffle});
  }
  Self& noneGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::None}); }
  Self& globalGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::Global}); }
  Self& allGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::All}); }
  Self& directGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::Direct}); }
  Self& fieldsGrouping(Fields key) { return fieldsGrouping(kDefaultStream, std::move(key)); }
  Self& fieldsGrouping(std::string_view stream, Fields key) {
    return grouping(stream, {Kind::Fields, std::move(key)});
  }
  Self& partialKeyGrouping(Fields key) { return partialKeyGrouping(kDefaultStream, std::move(key)); }
  Self& partialKeyGrouping(std::string_view stream, Fields key) {
    return grouping(stream, {Kind::PartialKey, std::move(key)});
  }
  Self& hotKeyGrouping(Fields key) { return hotKeyGrouping(kDefaultStream, std::move(key)); }
  Self& hotKeyGrouping(std::string_view stream, Fields key) {
    return grouping(stream, {Kind::HotKey, std::move(key)});
  }
  template <std::derived_from<CustomStreamGrouping> Custom>
  Self& customGrouping(Custom prototype) {
    return grouping(kDefaultStream, Grouping::of(std::move(prototype)));
  }
  Self& grouping(std::string_view stream, Grouping how) {
    step_->inputs.insert_or_assign(std::string(stream), std::move(how));
    return *this;
  }
  Self& addConfiguration(std::string_view key, Value value) {
    step_->conf.put(key, std::move(value));
    return *this;
  }

 private:
  detail::LinearStep* step_;
};

/// Builds a topology for one function from a row of bolts, "bolt0", "bolt1" and so on. The first gets ("request",
/// "args"). Each emits the request as its first value, and the last emits (request, result). To a batch bolt, each
/// request is a batch. Misuse throws UsageError.
class LinearDRPCTopologyBuilder {
 public:
  /// `function` is the name that callers give.
  explicit LinearDRPCTopologyBuilder(std::string function) : function_(std::move(function)) {}

  /// Adds a basic, rich, stateful or batch bolt. If the last is a batch bolt it has one task, so that it answers
  /// once.
  template <class Bolt>
  LinearDRPCInputDeclarer addBolt(Bolt&& bolt, int parallelism = 1) {
    steps_.push_back({componentObject(std::forward<Bolt>(bolt)), parallelism});
    return LinearDRPCInputDeclarer(steps_.back());
  }
  /// Returns a topology that answers the calls made through `drpc`.
  StormTopology createLocalTopology(const ILocalDRPC& drpc) const;

 private:
  std::string function_;
  std::deque<detail::LinearStep> steps_;
};

}  // namespace teacup::drpc
