#pragma once

#include "services/operator_runtime.hpp"

namespace teacup {

/// For a spout task that reads several inputs, each in an order of its own, such as partitions. Event time follows
/// each split by itself, so one that lags is not late. Splits are numbered from 0, the same way after a restart.
struct SourceSplits {
  static SourceSplits& of(TopologyContext& context) { return context.runtime().local<SourceSplits>(); }

  /// That of the emits that follow.
  int current = 0;
  /// Set it before the first emit of a new split.
  int count = 0;
  /// Lists those whose input is on its way, so that they are not idle.
  std::function<ValueList()> awaited;
};

}  // namespace teacup
