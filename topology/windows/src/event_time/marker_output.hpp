#pragma once

#include "event_time/lag_check.hpp"
#include "event_time/marker_duty.hpp"
#include "event_time/markers.hpp"

namespace teacup {

/// The times that one task has emitted to bolts on event time, which go into its markers.
class MarkerOutput {
 public:
  MarkerOutput(const MarkerDuty& duty, const Config& conf, TopologyContext& context);

  /// Counts an interval. Markers that bring no news are sent only if this returns true, so that they cannot keep a
  /// topology busy.
  bool isBeat();
  void noteEmit(const detail::StreamOrigin& stream, ValuesView values, const detail::Provenance& from);
  void noteRun(const detail::StreamOrigin& stream, ColumnsView columns, const detail::Provenance& from);
  /// Returns a source's entry for a marker.
  Value entryFor(int source, const Mark& mark);

 private:
  struct Key {
    int source;
    std::int64_t life;
    std::int64_t lane;
    std::size_t feed;
    auto operator<=>(const Key&) const = default;
  };
  struct Check {
    const MarkerDuty::Feed* feed;
    LagCheck lag;
  };

  void noteTimes(std::size_t feed, std::span<const Value> times, const detail::Provenance& from);
  void checkLags(const detail::StreamOrigin& stream, ValuesView values, const detail::Provenance& from);
  void forgetEndedLanes(int source, const Mark& mark);

  const MarkerDuty& duty_;
  std::vector<Value> fieldIds_;
  std::vector<Check> checks_;
  std::int64_t intervals_ = 0;
  std::int64_t intervalsInABeat_ = 1;
  std::map<Key, LaneTimes> times_;
  std::map<int, std::int64_t> lives_;
  // They save most emits a look-up.
  Key latestKey_{};
  LaneTimes* latest_ = nullptr;
};

}  // namespace teacup
