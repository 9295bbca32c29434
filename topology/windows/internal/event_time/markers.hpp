#pragma once

#include <teacup/errors.hpp>

#include "components/wrappers.hpp"
#include "event_time/lane_times.hpp"
#include "event_time/marks.hpp"

// A source task numbers its emits in epochs, and ends each with a marker. The source puts no time into it: once the
// marker has come by every way, it proves that all tuples that stem from its epoch or an earlier one have come too,
// whatever the bolts on the way have made of them. The bolts next to a window add the times that they have emitted.
//
// A lane is one stream of one source task, or of one of its splits. Only the source says whether a lane is idle.
namespace teacup {

inline constexpr std::string_view kMarkerStream = "$watermark";
/// A window tells a spout task which of its lanes are too far ahead, in a message of this topic: its life, and then
/// the lanes.
inline constexpr std::string_view kHoldBackTopic = "hold back";

/// What a source says about one of its lanes at the end of an epoch.
struct LaneReport {
  /// A lane that has ended is idle, and has nothing more in this run.
  enum class State { Active, HeldBack, Idle, Ended };

  static constexpr std::size_t kValues = 6;
  void appendTo(ValueList& list) const {
    list.insert(list.end(), {lane, stream, static_cast<int>(state), emitted, place, name});
  }
  static LaneReport at(const Value* values) {
    return {values[0].asLong(), values[1].asLong(), static_cast<State>(values[2].asLong()),
            values[3].asLong(), values[4].asLong(), values[5]};
  }

  std::int64_t lane;
  std::int64_t stream;
  State state;
  std::int64_t emitted = 0;
  /// These two are as in SourceSplits::Split.
  std::int64_t place = 0;
  Value name = {};
};

/// How far one source task's tuples have come.
struct Mark {
  std::int64_t life = 0;
  std::int64_t epoch = 0;
  /// The source has finished, or has been stuck in a call for the idle timeout. All of its lanes are then idle.
  bool resting = false;
  /// This is SourceSplits::closedUpTo, or null.
  Value closedUpTo = {};
  /// This lists the values of a LaneReport for each lane. It is null while the source does not know its lanes.
  Value lanes = {};
  /// This is SourceSplits::scriptedWatermark, or null.
  Value scriptedWatermark = {};

  // The rest follows from these.
  auto operator<=>(const Mark& other) const {
    return std::tie(life, epoch, resting) <=> std::tie(other.life, other.epoch, other.resting);
  }
  bool operator==(const Mark& other) const { return std::is_eq(*this <=> other); }
};

/// One source's part of a marker. A marker's one value is a list of these.
struct MarkerEntry {
  /// The times that the sender has emitted in one field of one of its streams, from one lane of the source.
  struct Times {
    Value stream;
    /// This is TimeField::id().
    Value field;
    std::int64_t lane;
    TimeSummary summary;
  };

  int source;
  Mark mark;
  std::vector<Times> times = {};

  Value toValue() const {
    ValueList list{
        source, mark.life, mark.epoch, mark.resting, mark.closedUpTo, mark.lanes, mark.scriptedWatermark};
    for (const auto& [stream, field, lane, summary] : times) {
      list.insert(list.end(), {stream, field, lane, summary.greatest, summary.suspect, summary.latestEpoch});
    }
    return list;
  }
  static MarkerEntry of(const Value& value) {
    const ValueList& list = value.asList();
    MarkerEntry entry{static_cast<int>(list[0].asLong()),
                      {list[1].asLong(), list[2].asLong(), list[3].asBool(), list[4], list[5], list[6]}};
    for (auto at = list.begin() + 7; at != list.end(); at += 6) {
      entry.times.push_back({at[0], at[1], at[2].asLong(), {at[3].asLong(), at[4].asLong(), at[5].asLong()}});
    }
    return entry;
  }
};

inline bool isMarker(const Tuple& tuple) { return tuple.isSystem() && tuple.getSourceStreamId() == kMarkerStream; }

/// Those past the 255th share a number.
inline std::uint8_t streamNumber(const Streams& streams, std::string_view stream) {
  return static_cast<std::uint8_t>(
      std::min<std::ptrdiff_t>(std::distance(streams.begin(), streams.find(stream)), UINT8_MAX));
}

/// The lane, in a Provenance, of one split on the stream with that number.
inline std::uint32_t laneNumber(const Streams& streams, std::uint8_t stream, std::int64_t split) {
  const std::int64_t lane = stream + split * std::min<std::int64_t>(std::ssize(streams), UINT8_MAX + 1);
  return static_cast<std::uint32_t>(lane % detail::Provenance::kLanes);
}

/// Whether a component's output is a source of its own, and stems from none of its inputs.
inline bool isOrigin(const StormTopology& topology, const std::string& id) {
  return !topology.bolts.contains(id) || topology.find(id)->traits.has<marks::StartsEventTime>();
}

/// Returns whether every spout that leads to the component, or that is the component, has said that it will end.
bool hasFiniteInput(const StormTopology& topology, const std::string& id);

}  // namespace teacup
