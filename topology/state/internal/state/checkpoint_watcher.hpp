#pragma once

#include "services/operator_runtime.hpp"

namespace teacup {

/// Lets the test kit see which of a task's work goes into which checkpoint. A task hook sets it up.
struct CheckpointWatcher {
  static CheckpointWatcher& of(TopologyContext& context) { return context.runtime().local<CheckpointWatcher>(); }

  /// All that the task has done so far is part of that checkpoint, if it is committed.
  std::function<void(std::int64_t txid)> onPrepare = [](std::int64_t) {};
  /// What it has done since it last prepared is undone.
  std::function<void()> onReload = [] {};
  /// The task has stored an entry with this time to live. It is called only while explanations are on.
  std::function<void(std::chrono::milliseconds)> onTimeToLive = [](std::chrono::milliseconds) {};
  /// A two-phase commit has taken the tuple into its open transaction. It may be null.
  std::function<void(const Tuple&)> onTransactionInput;
};

}  // namespace teacup
