#pragma once

#include <teacup/config/keys.hpp>

#include "services/operator_runtime.hpp"

namespace teacup {

/// In a dry run, Teacup's own connectors and state providers write nothing outside the process.
inline bool isDryRun(const Config& conf) { return conf.get(keys::kDryRun) == Value(true); }

/// Lets the test kit see what a sink would have written in a dry run. The kit sets it up before the sink starts.
struct WriteWatcher {
  static WriteWatcher& of(TopologyContext& context) { return context.runtime().local<WriteWatcher>(); }

  /// Is called when the rows would have become visible. Under exactly once they come with their checkpoint's
  /// number, and a task that has crashed may report that checkpoint again. The function is empty if nobody watches.
  std::function<void(std::span<const Value> rows, std::optional<std::int64_t> txid)> onWrite;
};

}  // namespace teacup
