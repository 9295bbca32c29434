#pragma once

#include "services/operator_runtime.hpp"

namespace teacup {

/// For a source task that reads several inputs, each in an order of its own, such as files or partitions. Event
/// time follows each split by itself, so one that lags is not late. A split keeps its number after a restart.
struct SourceSplits {
  struct Split {
    std::int64_t number;
    /// More of it is on its way, so it is not idle. A split of finite input that has no more has ended.
    bool hasInput;
    /// These two say how far it has been read, as in "line" 7 "of a.csv". The name has `{}` for the place.
    std::int64_t place = 0;
    Value name = {};
  };

  static SourceSplits& of(TopologyContext& context) { return context.runtime().local<SourceSplits>(); }

  /// The source sets this to the split of the emits that follow.
  std::int64_t current = 0;
  /// The source sets this too. It returns nothing while the splits are not known yet.
  std::function<std::optional<std::vector<Split>>()> list;
  /// A window sets this. All of its tasks emit their results for one time as if they were one split.
  std::optional<std::int64_t> closedUpTo;
  /// A test's source sets this to say that no record up to this time is to come. Its records' times then move no
  /// watermark.
  std::optional<std::int64_t> scriptedWatermark;

  /// Whether a bolt on event time is downstream. If so, the source should read its splits in turns.
  bool isOnEventTime = false;
  /// Returns whether a split is so far ahead of the others that it should not be read for now.
  std::function<bool(std::int64_t split)> isHeldBack = [](std::int64_t /*split*/) { return false; };
  /// A source calls this when it has to wait for splits that are held back. The windows then hear at once of what
  /// it has emitted, and so may let those go on.
  std::function<void()> report = [] {};
};

}  // namespace teacup
