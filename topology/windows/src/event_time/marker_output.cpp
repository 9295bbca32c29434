#include "event_time/marker_output.hpp"

#include <teacup/config/keys.hpp>

#include "event_time/held_output.hpp"
#include "state/dry_run.hpp"

namespace teacup {
namespace {

/// Returns whether this task gets the tuples of each source in the order in which the source has sent them.
bool getsTuplesInOrder(const TopologyContext& context) {
  const StormTopology& topology = context.getRawTopology();
  std::set<std::string> seen;
  std::vector<std::string> waiting{context.getThisComponentId()};
  while (!waiting.empty()) {
    const std::string id = std::move(waiting.back());
    waiting.pop_back();
    if (isOrigin(topology, id)) continue;
    for (const auto& [input, grouping] : topology.find(id)->common.inputs) {
      if (isSystemId(input.streamId)) continue;
      if (!seen.insert(input.componentId).second) return false;
      if (!isOrigin(topology, input.componentId) && context.getComponentTasks(input.componentId).size() > 1)
        return false;
      waiting.push_back(input.componentId);
    }
  }
  return true;
}

/// The window refuses a bad time, and names the tuple.
std::int64_t timeOrNone(const MarkerDuty::Feed& feed, const Value& time) {
  try {
    return feed.time.field.read(time);
  } catch (const Error&) {
    return kNoTime;
  }
}

}  // namespace

MarkerOutput::MarkerOutput(const MarkerDuty& duty, const Config& conf, TopologyContext& context) : duty_(duty) {
  constexpr std::int64_t kSecond = 1000;
  constexpr std::int64_t kBeatsInATimeout = 5;
  const std::chrono::milliseconds beat(
      std::min(kSecond, keys::setting(conf, keys::kIdleTimeout).asLong() / kBeatsInATimeout));
  intervalsInABeat_ = std::max<std::int64_t>(1, beat / duty.interval);
  for (const MarkerDuty::Feed& feed : duty.feeds) fieldIds_.emplace_back(feed.time.field.id());

  if (duty.checks.empty() || !isDryRun(conf) || !getsTuplesInOrder(context)) return;
  for (const MarkerDuty::Feed& feed : duty.checks) checks_.push_back({&feed, {context, feed.consumer, feed.time}});
  HeldOutput::of(context).checkLag = [this](std::string_view stream, const detail::Provenance& from,
                                            const Value& key, std::int64_t time) {
    for (Check& check : checks_) {
      if (check.feed->stream != stream) continue;
      check.lag.take(from, time,
                     [&] { return text::cat("an element of the key ", key.toString(80), " at ", time); });
    }
  };
}

bool MarkerOutput::isBeat() {
  const bool isBeat = intervals_ % intervalsInABeat_ == 0;
  ++intervals_;
  return isBeat;
}

void MarkerOutput::noteEmit(const detail::StreamOrigin& stream, ValuesView values, const detail::Provenance& from) {
  for (std::size_t i = 0; i < duty_.feeds.size(); ++i) {
    const MarkerDuty::Feed& feed = duty_.feeds[i];
    if (feed.stream == stream.stream) noteTimes(i, values.subspan(feed.place, 1), from);
  }
  if (!checks_.empty()) checkLags(stream, values, from);
}

void MarkerOutput::noteRun(const detail::StreamOrigin& stream, ColumnsView columns,
                           const detail::Provenance& from) {
  for (std::size_t i = 0; i < duty_.feeds.size(); ++i) {
    const MarkerDuty::Feed& feed = duty_.feeds[i];
    if (feed.stream == stream.stream) noteTimes(i, columns.column(feed.place), from);
  }
  if (checks_.empty()) return;
  for (std::size_t row = 0; row < columns.size(); ++row) checkLags(stream, columns.row(row), from);
}

void MarkerOutput::noteTimes(std::size_t feed, std::span<const Value> times, const detail::Provenance& from) {
  const Key key{from.task, from.life, from.lane, feed};
  for (const Value& written : times) {
    const std::int64_t time = timeOrNone(duty_.feeds[feed], written);
    if (time == kNoTime) continue;
    if (latest_ == nullptr || latestKey_ != key) {
      latestKey_ = key;
      latest_ = &times_[key];
    }
    latest_->noteTuple(from.epoch, time, duty_.feeds[feed].time.field.plausibleJump);
  }
}

void MarkerOutput::checkLags(const detail::StreamOrigin& stream, ValuesView values,
                             const detail::Provenance& from) {
  for (Check& check : checks_) {
    if (check.feed->stream != stream.stream || check.feed->time.takesCombinedInput) continue;
    const std::int64_t time = timeOrNone(*check.feed, values[check.feed->place]);
    if (time != kNoTime) check.lag.take(from, time, [&] { return values.toString(200); });
  }
}

Value MarkerOutput::entryFor(int source, const Mark& mark) {
  std::int64_t& life = lives_[source];
  if (life != mark.life) {
    times_.erase(times_.lower_bound({source, life, 0, 0}), times_.lower_bound({source, life + 1, 0, 0}));
    life = mark.life;
  }
  MarkerEntry entry{source, mark};
  const auto end = times_.lower_bound({source, life + 1, 0, 0});
  for (auto at = times_.lower_bound({source, life, 0, 0}); at != end; ++at) {
    const Key& key = at->first;
    entry.times.push_back(
        {duty_.feeds[key.feed].stream, fieldIds_[key.feed], key.lane, at->second.settle(mark.epoch)});
  }
  forgetEndedLanes(source, mark);
  latest_ = nullptr;
  return entry.toValue();
}

// A spout that follows a folder meets new files without end.
void MarkerOutput::forgetEndedLanes(int source, const Mark& mark) {
  if (mark.lanes.isNull()) return;
  const ValueList& reports = mark.lanes.asList();
  std::vector<std::int64_t> lanes;
  for (std::size_t i = 0; i < reports.size(); i += LaneReport::kValues) lanes.push_back(reports[i].asLong());
  std::ranges::sort(lanes);
  auto at = times_.lower_bound({source, mark.life, 0, 0});
  while (at != times_.end() && at->first.source == source && at->first.life == mark.life) {
    const bool hasEnded = !std::ranges::binary_search(lanes, at->first.lane) && !at->second.hasNews();
    at = hasEnded ? times_.erase(at) : std::next(at);
  }
}

}  // namespace teacup
