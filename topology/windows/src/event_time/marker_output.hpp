#pragma once

#include <teacup/config/keys.hpp>

#include "event_time/markers.hpp"
#include "event_time/source_splits.hpp"
#include "state/guarantee.hpp"

namespace teacup {

/// What a component does for the bolts on event time downstream of it.
struct MarkerDuty {
  /// A stream that leads straight to one of them, with the field that it takes its time from.
  struct Feed {
    std::string stream, field;
    std::size_t place;
    bool operator==(const Feed&) const = default;
  };

  Duration interval = Duration::max();
  std::vector<Feed> feeds = {};
};

/// What goes into one task's markers: its own epochs as a source, and the times that it has emitted.
class MarkerOutput {
 public:
  MarkerOutput(const MarkerDuty& duty, const Config& conf, TopologyContext& context)
      : duty_(duty), context_(context), splits_(SourceSplits::of(context)), own_{.life = drawLife(context)} {
    constexpr std::int64_t kSecond = 1000, kBeatsInATimeout = 5;
    const std::chrono::milliseconds beat(
        std::min(kSecond, keys::setting(conf, keys::kIdleTimeout).asLong() / kBeatsInATimeout));
    intervalsInABeat_ = std::max<std::int64_t>(1, beat / duty.interval);
  }

  /// Counts an interval. Markers that bring no news are sent only if this returns true, so that they cannot keep a
  /// topology busy.
  bool isBeat() { return intervals_++ % intervalsInABeat_ == 0; }

  /// For an emit whose source is this task.
  detail::Provenance ownProvenance(const detail::StreamOrigin& stream, detail::Provenance::Kind kind) {
    if (lastStream_ != &stream || lastSplit_ != splits_.current) {
      const Streams& streams = context_.getThisStreams();
      lastLane_ = laneNumber(streams, streamNumber(streams, stream.stream), splits_.current);
      lastStream_ = &stream;
      lastSplit_ = splits_.current;
    }
    hasEmitted_ = emittedInEpoch_ = true;
    return {static_cast<std::uint64_t>(own_.life), static_cast<std::uint32_t>(own_.epoch + 1),
            static_cast<std::uint16_t>(context_.getThisTaskId()), lastLane_, kind};
  }
  bool hasEmitted() const { return hasEmitted_; }
  /// After an interval. `wasFree` says whether the task could have emitted in it. Adds its entry, if one is due.
  void endEpoch(bool wasFree, bool resting, bool beat, ValueList& entries) {
    if (emittedInEpoch_ || wasFree) own_.clock += duty_.interval / std::chrono::milliseconds(1);
    if (std::exchange(own_.resting, resting) != resting || emittedInEpoch_ || beat) addOwnEntry(entries);
  }
  /// The same between two intervals.
  void cutEpoch(ValueList& entries) {
    if (emittedInEpoch_) addOwnEntry(entries);
  }

  void noteTime(const detail::StreamOrigin& stream, ValuesView values, const detail::Provenance& from) {
    for (std::size_t i = 0; i < duty_.feeds.size(); ++i) {
      const MarkerDuty::Feed& feed = duty_.feeds[i];
      if (feed.stream != stream.stream || !values[feed.place].is(Value::Type::Long)) continue;
      const Key key{from.task, static_cast<std::int64_t>(from.life), from.lane, i};
      if (latest_ == nullptr || latestKey_ != key) latest_ = &times_[latestKey_ = key];
      latest_->note(from.epoch, {values[feed.place].asLong(), from.epoch});
    }
  }
  MarkerEntry entryFor(int source, const Mark& mark) {
    MarkerEntry entry{source, mark};
    if (mark.life == 0) return entry;
    if (const std::int64_t past = std::exchange(lives_[source], mark.life); past != mark.life) {
      times_.erase(times_.lower_bound({source, past, 0, 0}),
                   times_.upper_bound({source, past, kLastLane, SIZE_MAX}));
      latest_ = nullptr;
    }
    const auto end = times_.upper_bound({source, mark.life, kLastLane, SIZE_MAX});
    for (auto at = times_.lower_bound({source, mark.life, 0, 0}); at != end; ++at) {
      const MarkerDuty::Feed& feed = duty_.feeds[at->first.feed];
      entry.times.push_back({feed.stream, feed.field, at->first.lane, at->second.settle(mark.epoch)});
    }
    return entry;
  }

 private:
  struct Key {
    int source;
    std::int64_t life;
    std::uint16_t lane;
    std::size_t feed;
    auto operator<=>(const Key&) const = default;
  };

  void addOwnEntry(ValueList& entries) {
    emittedInEpoch_ = false;
    ++own_.epoch;
    if (splits_.awaited) {
      ValueList splits = splits_.awaited();
      splits.emplace(splits.begin(), splits_.count);
      own_.splits = std::move(splits);
    }
    entries.push_back(entryFor(context_.getThisTaskId(), own_).toValue());
  }

  const MarkerDuty& duty_;
  TopologyContext& context_;
  const SourceSplits& splits_;
  Mark own_;
  std::int64_t intervals_ = 0, intervalsInABeat_ = 1;
  bool hasEmitted_ = false, emittedInEpoch_ = false;
  std::map<Key, TimesByEpoch> times_;
  std::map<int, std::int64_t> lives_;
  // They save most emits a look-up.
  const detail::StreamOrigin* lastStream_ = nullptr;
  int lastSplit_ = 0;
  std::uint16_t lastLane_ = 0;
  Key latestKey_{};
  TimesByEpoch* latest_ = nullptr;
};

/// Each wraps the instances of a component upstream of event time. Exactly once, its markers go ahead of each
/// barrier, so that a checkpoint has the times of all the tuples that it has. Otherwise a source that is quiet
/// after a restart would never close their windows.
void markSpout(ComponentSpec& spout, const MarkerDuty& duty);
void markBolt(ComponentSpec& bolt, const MarkerDuty& duty);

}  // namespace teacup
