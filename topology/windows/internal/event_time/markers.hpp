#pragma once

#include <teacup/errors.hpp>

#include "components/wrappers.hpp"
#include "event_time/marks.hpp"

// A source task numbers its emits in epochs, and ends each with a marker. A marker carries no time: once it has
// come by every way, it proves that all tuples that stem from its epoch or an earlier one have come too, whatever
// the bolts on the way have made of them.
namespace teacup {

inline constexpr std::string_view kMarkerStream = "$watermark";

/// How far one source task's tuples have come.
struct Mark {
  /// 0 from a task that has never heard of the source, and has given up waiting.
  std::int64_t life = 0;
  std::int64_t epoch = 0;
  /// The source has finished, or has been silent for the idle timeout.
  bool resting = false;
  /// The milliseconds for which the source has been free to emit.
  std::int64_t clock = 0;
  /// Null, or for a source with splits a list: their number, and then those that are awaited.
  Value splits = {};

  auto operator<=>(const Mark&) const = default;
};

/// What is known of the times of some tuples of one source task.
struct Extreme {
  std::int64_t greatestTime = INT64_MIN;
  /// 0 before the first tuple.
  std::int64_t latestEpoch = 0;

  void absorb(const Extreme& other) {
    greatestTime = std::max(greatestTime, other.greatestTime);
    latestEpoch = std::max(latestEpoch, other.latestEpoch);
  }
};

/// Keeps the times of later epochs apart until their markers have come.
class TimesByEpoch {
 public:
  void note(std::int64_t epoch, const Extreme& extreme) {
    if (latest_ == nullptr || latestEpoch_ != epoch) latest_ = &unsettled_[latestEpoch_ = epoch];
    latest_->absorb(extreme);
  }
  /// Returns all that is known up to that epoch.
  const Extreme& settle(std::int64_t epoch) {
    for (latest_ = nullptr; !unsettled_.empty() && unsettled_.begin()->first <= epoch;)
      settled_.absorb(unsettled_.extract(unsettled_.begin()).mapped());
    return settled_;
  }
  const Extreme& settled() const { return settled_; }
  /// Whether tuples have been seen after those that are settled.
  bool hasNews() const {
    return std::ranges::any_of(
        unsettled_, [this](const auto& entry) { return entry.second.latestEpoch > settled_.latestEpoch; });
  }

 private:
  Extreme settled_;
  std::map<std::int64_t, Extreme> unsettled_;
  std::int64_t latestEpoch_ = 0;
  Extreme* latest_ = nullptr;
};

/// One source's part of a marker. A marker's one value is a list of these.
struct MarkerEntry {
  /// The times that the sender has emitted in one field of one of its streams, from one lane of the source.
  struct Times {
    std::string stream, field;
    std::int64_t lane;
    Extreme extreme;
  };

  int source;
  Mark mark;
  std::vector<Times> times = {};

  Value toValue() const {
    ValueList list{source, mark.life, mark.epoch, mark.resting, mark.clock, mark.splits};
    for (const auto& [stream, field, lane, extreme] : times)
      list.insert(list.end(), {stream, field, lane, extreme.greatestTime, extreme.latestEpoch});
    return list;
  }
  static MarkerEntry of(const Value& value) {
    const ValueList& list = value.asList();
    MarkerEntry entry{static_cast<int>(list[0].asLong()),
                      {list[1].asLong(), list[2].asLong(), list[3].asBool(), list[4].asLong(), list[5]}};
    for (auto at = list.begin() + 6; at != list.end(); at += 5) {
      entry.times.push_back({std::string(at[0].asString()),
                             std::string(at[1].asString()),
                             at[2].asLong(),
                             {at[3].asLong(), at[4].asLong()}});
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

inline constexpr int kLastLane = (1 << 14) - 1;

/// The lane, in a Provenance, of one split on the stream with that number.
inline std::uint16_t laneNumber(const Streams& streams, std::uint8_t stream, std::int64_t split) {
  const std::int64_t lane = stream + split * std::min<std::int64_t>(std::ssize(streams), UINT8_MAX + 1);
  if (lane > kLastLane) throw Error("one task reads too many partitions for event time: give the spout more tasks");
  return static_cast<std::uint16_t>(lane);
}

/// Whether a component's output is a source of its own, and stems from none of its inputs.
inline bool isOrigin(const StormTopology& topology, const std::string& id) {
  return !topology.bolts.contains(id) || topology.find(id)->traits.has<marks::StartsEventTime>();
}

}  // namespace teacup
