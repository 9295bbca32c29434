#pragma once

#include "event_time/marker_inputs.hpp"
#include "event_time/pacer.hpp"
#include "services/inspection_service.hpp"
#include "windows/window_time.hpp"

namespace teacup {

/// The event time of one task: it reads its tuples' times, and works the watermark out from the markers.
///
/// The watermark is the least of the greatest times of the lanes that are not idle, less the lag. If all are idle,
/// it is the greatest.
class EventClock final : public WindowTime {
 public:
  /// Says when a suspect time of a live source may close windows. They fire again if it turns out to be wild.
  enum class Trust { AtOnce, WhenIdle, Never };

  struct Settings {
    /// Throws UsageError.
    void check() const;

    marks::OnEventTime time;
    /// A lane that has brought no tuple for this long is taken for idle, even if its source has input.
    std::optional<std::chrono::milliseconds> quietTimeout = {};
    Trust trust = Trust::AtOnce;
    /// No window closes while a lane of finite input goes on.
    bool waitsForEnd = false;
    /// The windows outlast the topology, so a lane that has ended may go on in the next run.
    bool mayRunAgain = false;
    /// No window closes that the next run may add to.
    bool waitsForNextRun = false;
  };

  EventClock(Settings settings, const Config& conf, TopologyContext& context);

  std::int64_t admit(const Tuple& input) override;
  void onSystemTuple(const Tuple& input) override;
  bool isIdle() const override { return allIdle_; }
  void keepIn(TaskState& state) override;

  /// Returns whether the input is beyond the lag of what its lane had sent before it.
  bool isBehindLag(const Tuple& input, std::int64_t time) const;
  bool isOfFiniteInput(const Tuple& input) const;
  /// Names the input, and says where in its source it is as nearly as the markers tell.
  std::string describe(const Tuple& input) const;
  /// Returns whether no tuple has come from any lane for the quiet timeout.
  bool isQuiet() const { return allQuiet_; }
  /// Returns whether it keeps windows open only because their input has not ended.
  bool isWaitingForEnd() const { return settings_.waitsForEnd; }
  void stopWaitingForEnd();
  /// Says what has to happen before a further window can fire, as in "the end of the input".
  std::string awaited() const;

  /// It is stored under this key, in the runtime's table.
  static constexpr std::string_view kStoredKey = "event time";
  static std::int64_t closedUpToIn(const Value& stored) { return stored.asList().at(1).asLong(); }
  /// Returns what each new task is to store after a rescale. `stored` has what the old tasks have stored.
  static Value merge(std::span<const Value> stored);

 private:
  using LaneId = std::pair<int, std::int64_t>;
  /// The times of a lane in one life of its source.
  struct Times {
    TimeSummary settled() const;

    /// Markers report the times of the tuples for all tasks. This task's own count too, since a source that is
    /// stuck in a call sends no marker.
    LaneTimes reported;
    LaneTimes seen;
  };
  struct Lane {
    std::int64_t life = 0;
    std::map<std::int64_t, Times> byLife;
    std::int64_t settledEpoch = 0;
    TimeSummary times;
    /// This is from before the checkpoint that the task has started from.
    std::int64_t restoredTime = kNoTime;
    LaneReport report = {0, 0, LaneReport::State::Active};
    bool isReported = true;
    /// This is on freeTime_.
    Duration newsAt{};
    /// If a test has set this, it counts in place of the lane's times.
    std::optional<std::int64_t> scriptedWatermark = {};
  };
  /// The tasks of a window upstream. One without results has come as far as any whose windows have closed as far.
  struct Siblings {
    std::map<int, std::int64_t> closedByTask;
    std::map<std::int64_t, std::int64_t> timeByClosure;
    std::int64_t time = kNoTime;
  };
  struct Source {
    bool isSpout;
    bool isFinite;
  };

  Lane& laneFor(const LaneId& id);
  void onInterval();
  void settle(int source);
  void takeReports(int source, const Mark& mark);
  void settleLane(const LaneId& id, Lane& lane, const Mark& mark);
  void followSiblings(const LaneId& id, const Lane& lane, std::int64_t closedUpTo);
  bool isQuiet(const Lane& lane) const;
  bool isIdle(int source, const Lane& lane) const;
  std::int64_t soundTimeOf(const LaneId& id, const Lane& lane) const;
  std::int64_t startOfNextRun() const;
  void advance(bool isInterval);
  void warnIfHeldUp(const LaneId& id, const Lane& lane) const;
  void publishWatermark(std::int64_t watermark);
  std::string nameOf(const LaneId& id, const Lane& lane) const;
  bool holdsForEnd(const LaneId& id, const Lane& lane) const;
  /// Returns the lane that the watermark goes by, or null if all are idle.
  const std::pair<const LaneId, Lane>* slowestLane() const;
  void listLanes(detail::PageOfRows& page) const;
  Value save() const;
  void restore(const Value& saved, bool isRescaled);

  Settings settings_;
  TopologyContext& context_;
  std::int64_t lag_;
  Value fieldId_;
  Duration idleTimeout_;
  MarkerInputs inputs_;
  std::optional<Pacer> pacer_;
  std::map<LaneId, Lane> lanes_;
  std::map<int, Source> sources_;
  std::map<std::pair<std::string, std::int64_t>, Siblings> siblings_;
  /// This is the greatest sound time of any lane, also of those that are gone.
  std::int64_t greatest_ = kNoTime;
  std::int64_t watermark_ = kNoTime;
  /// This is the time for which the task has not been behind with its input.
  Duration freeTime_{};
  Duration newsAt_{};
  bool allIdle_ = false;
  bool allQuiet_ = false;
  // They save most tuples the look-ups.
  const detail::StreamOrigin* lastStream_ = nullptr;
  std::size_t lastPlace_ = 0;
  detail::Provenance lastProvenance_;
  LaneTimes* lastTimes_ = nullptr;
};

}  // namespace teacup
