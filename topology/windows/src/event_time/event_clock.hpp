#pragma once

#include "event_time/marker_inputs.hpp"
#include "state/task_state.hpp"

namespace teacup {

/// The event time of one task: it reads its tuples' times, and works the watermark out from the markers.
///
/// A lane is one stream of one source task, or of one of its splits. The watermark is the least of the greatest
/// times of the lanes that are not idle, less the lag.
class EventClock {
 public:
  /// Far enough from the ends of int64 that sums of times and lengths cannot overflow.
  static constexpr std::int64_t kFarthestTime = std::int64_t{1} << 60;

  struct Settings {
    std::string field;
    std::chrono::milliseconds lag, interval;

    /// Throws std::invalid_argument.
    void check() const;
  };

  /// `onAdvance` is called when closedUpTo() has grown.
  EventClock(Settings settings, const Config& conf, TopologyContext& context, std::function<void()> onAdvance);

  void onMarker(const Tuple& marker);
  /// Takes note of an input, and returns its time.
  std::int64_t admit(const Tuple& input);
  /// Whether it is behind the watermark, and beyond the lag of what its source had sent before it.
  bool isLate(const Tuple& input, std::int64_t time) const;
  /// No on-time tuple at or before it is to come, but from an idle source or as a replay.
  std::int64_t closedUpTo() const { return closedUpTo_; }
  /// Whether all of its sources were idle at the last marker.
  bool isIdle() const { return allIdle_; }
  /// At the end of the input. It does not call `onAdvance`.
  void closeUpTo(std::int64_t time) { closedUpTo_ = std::max(closedUpTo_, time); }

  /// Exactly once, where the sources go back to the same checkpoint: goes on from there, and is part of the next.
  void keepIn(TaskState& state);
  /// It is stored under this key, in the runtime's table.
  static constexpr std::string_view kStoredKey = "event time";
  static std::int64_t closedUpToIn(const Value& stored) { return stored.asList().at(1).asLong(); }
  /// Returns what each new task is to store after a rescale. `stored` has what the old tasks have stored.
  static Value merge(std::span<const Value> stored, std::int64_t closedUpTo);

 private:
  using LaneId = std::pair<int, std::uint16_t>;
  struct Lane {
    std::int64_t life = 0;  // Of its source's mark.
    std::map<std::int64_t, TimesByEpoch> byLife;
    std::int64_t settledEpoch = 0;
    /// On its source's clock.
    std::int64_t activeAt = 0;
    /// From before the checkpoint that the task has started from.
    std::int64_t restoredTime = INT64_MIN;

    std::int64_t greatestTime() const;
    /// Returns whether that start of the source is new to it.
    bool enter(std::int64_t newLife);
  };

  void settle(int source);
  void followSplits(int source, const Mark& mark);
  bool isIdle(int source, const Lane& lane) const;
  void advance();
  Value save() const;
  void restore(const Value& saved, bool isRescaled);

  Settings settings_;
  TopologyContext& context_;
  std::function<void()> onAdvance_;
  std::int64_t idleTimeout_;
  MarkerInputs inputs_;
  std::map<LaneId, Lane> lanes_;
  std::int64_t watermark_ = INT64_MIN, closedUpTo_ = INT64_MIN;
  /// This is the greatest time of any stored lane that this start could not match with one of its own.
  std::int64_t greatestOfLostLanes_ = INT64_MIN;
  bool allIdle_ = false;
  // They save most tuples the look-ups.
  const detail::StreamOrigin* lastStream_ = nullptr;
  std::size_t lastPlace_ = 0;
  detail::Provenance lastProvenance_;
  TimesByEpoch* lastTimes_ = nullptr;
};

}  // namespace teacup
