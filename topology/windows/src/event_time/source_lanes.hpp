#pragma once

#include "event_time/marker_duty.hpp"
#include "event_time/markers.hpp"
#include "event_time/source_splits.hpp"

namespace teacup {

/// One task as a source of event time: its epochs, and which of its lanes are idle or held back.
class SourceLanes {
 public:
  /// `restarts` counts how often the task has begun anew without being made anew.
  SourceLanes(const MarkerDuty& duty, const Config& conf, TopologyContext& context, std::int64_t restarts = 0);

  /// Counts the tuples of an emit, and returns their provenance.
  detail::Provenance emit(const detail::StreamOrigin& stream, detail::Provenance::Kind kind, std::size_t tuples) {
    if (lastStream_ != &stream || lastSplit_ != splits_.current) findLane(stream);
    lastLane_->emitted += static_cast<std::int64_t>(tuples);
    emitsInEpoch_ += static_cast<std::int64_t>(tuples);
    return {life_, static_cast<std::uint32_t>(epoch_ + 1), task_, kind, lastNumber_};
  }
  std::int64_t emitsInEpoch() const { return emitsInEpoch_; }
  bool hasEmitted() const { return !lanes_.empty(); }

  /// Counts an interval towards the idle timeout, if the task could have emitted in it.
  void passInterval() { clock_ += duty_.interval; }
  /// A bolt calls this while its input flows.
  void noteActivity();
  /// Returns whether the next mark would say anything new.
  bool hasNews(bool resting) const;
  Mark endEpoch(bool resting);
  /// Returns a mark that keeps every window waiting, for a spout that has yet to open.
  Mark firstMark();

  /// Takes a message of the topic kHoldBackTopic.
  void holdBack(int window, const ValueList& message);
  bool isHeldBack(std::int64_t split) const;

 private:
  struct Lane {
    std::int64_t emitted = 0;
    std::int64_t emittedAtLastMark = 0;
    Duration activeAt{};
    bool wasIdle = false;
    bool isListed = true;
  };

  void findLane(const detail::StreamOrigin& stream);
  Lane& laneFor(std::uint32_t number);
  Value reportLanes(bool hasFinished);
  LaneReport report(const SourceSplits::Split& split, std::uint8_t stream);

  const MarkerDuty& duty_;
  TopologyContext& context_;
  SourceSplits& splits_;
  std::vector<std::uint8_t> streams_;
  bool isFiniteSpout_;
  Duration idleTimeout_;
  std::uint32_t life_;
  std::uint16_t task_;
  std::int64_t epoch_ = 0;
  std::int64_t emitsInEpoch_ = 0;
  Mark last_;
  /// This is the time for which the task has been free to emit.
  Duration clock_{};
  std::map<std::uint32_t, Lane> lanes_;
  std::map<int, std::set<std::uint32_t>> heldByWindow_;
  // They save most emits a look-up.
  const detail::StreamOrigin* lastStream_ = nullptr;
  std::int64_t lastSplit_ = 0;
  std::uint32_t lastNumber_ = 0;
  Lane* lastLane_ = nullptr;
};

}  // namespace teacup
