#include "event_time/event_clock.hpp"
#include "runtime_timers.hpp"
#include "services/event_time_service.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup {

void EventClock::Settings::check() const {
  if (lag.count() < 0 || lag.count() > INT32_MAX) throw UsageError("the lag must be from 0 to 2^31 ms");
  if (interval.count() < 1) throw UsageError("the watermark interval must be positive");
}

std::int64_t EventClock::Lane::greatestTime() const {
  const auto times = byLife.find(life);
  return std::max(restoredTime, times != byLife.end() ? times->second.settled().greatestTime : INT64_MIN);
}

bool EventClock::Lane::enter(std::int64_t newLife) {
  if (life == newLife) return false;
  byLife.erase(std::exchange(life, newLife));
  settledEpoch = activeAt = 0;
  return true;
}

EventClock::EventClock(Settings settings, const Config& conf, TopologyContext& context,
                       std::function<void()> onAdvance)
    : settings_(std::move(settings)),
      context_(context),
      onAdvance_(std::move(onAdvance)),
      idleTimeout_(keys::setting(conf, keys::kIdleTimeout).asLong()),
      inputs_(conf, context) {
  for (const auto& [source, stream] : inputs_.originStreams()) lanes_[{source, stream}];
  runtimeTimerEvery(context, settings_.interval, [this] {
    const std::vector<int> silent = inputs_.passTime(settings_.interval);
    for (const int source : silent) settle(source);
    if (!silent.empty()) advance();
  });
}

std::int64_t EventClock::admit(const Tuple& input) {
  if (std::exchange(lastStream_, input.data().origin) != input.data().origin)
    lastPlace_ = input.fieldIndex(settings_.field);
  const std::int64_t time = input.getLong(lastPlace_);
  if (time < -kFarthestTime || time > kFarthestTime)
    throw Error(text::cat("the timestamp ", time, " is out of range"));
  const detail::Provenance& from = input.data().provenance;
  if (from.life == 0) return time;
  if (lastTimes_ == nullptr || lastProvenance_ != from) {
    lastProvenance_ = from;
    lastTimes_ = &lanes_[{from.task, from.lane}].byLife[static_cast<std::int64_t>(from.life)];
    inputs_.noteTuple(input);
  }
  lastTimes_->note(from.epoch, {time, from.epoch});
  return time;
}

bool EventClock::isLate(const Tuple& input, std::int64_t time) const {
  const detail::Provenance& from = input.data().provenance;
  if (time >= watermark_ || from.kind != detail::Provenance::Kind::Fresh || from.life == 0) return false;
  const Lane& lane = lanes_.at({from.task, from.lane});
  // Only a tuple that its marker has not overtaken is known to have been sent after those that are settled.
  const bool followsSettled =
      static_cast<std::int64_t>(from.life) == lane.life &&
      from.epoch > std::max(lane.settledEpoch, lane.byLife.at(lane.life).settled().latestEpoch);
  return time + settings_.lag.count() < (followsSettled ? lane.greatestTime() : lane.restoredTime);
}

void EventClock::onMarker(const Tuple& marker) {
  const Inputs& subscribed = context_.getThisSources();
  bool changed = false;
  for (const Value& value : marker.getValue(0).asList()) {
    const MarkerEntry entry = MarkerEntry::of(value);
    for (const auto& [stream, field, lane, extreme] : entry.times) {
      if (field == settings_.field && subscribed.contains({marker.getSourceComponent(), stream}))
        lanes_[{entry.source, lane}].byLife[entry.mark.life].note(entry.mark.epoch, extreme);
    }
    if (!inputs_.update(marker.getSourceTask(), entry)) continue;
    settle(entry.source);
    changed = true;
  }
  if (changed) advance();
}

void EventClock::settle(int source) {
  const std::optional<Mark> mark = inputs_.markOf(source);
  if (!mark || mark->life == 0) return;
  if (!mark->splits.isNull()) followSplits(source, *mark);
  for (auto at = lanes_.lower_bound({source, 0}); at != lanes_.end() && at->first.first == source; ++at) {
    Lane& lane = at->second;
    lane.enter(mark->life);
    TimesByEpoch& times = lane.byLife[lane.life];
    const std::int64_t before = times.settled().latestEpoch;
    lane.settledEpoch = std::max(lane.settledEpoch, mark->epoch);
    if (times.settle(mark->epoch).latestEpoch != before) lane.activeAt = mark->clock;
  }
}

// A split has its lane before its first tuple, so that the others cannot run ahead of it.
void EventClock::followSplits(int source, const Mark& mark) {
  const Streams& streams = context_.getRawTopology().find(context_.getComponentId(source))->common.streams;
  const std::span<const Value> splits = mark.splits.asList();
  const auto& origins = inputs_.originStreams();
  for (auto at = origins.lower_bound({source, 0}); at != origins.end() && at->first == source; ++at) {
    const auto laneOf = [&](std::int64_t split) -> Lane& {
      Lane& lane = lanes_[{source, laneNumber(streams, at->second, split)}];
      if (lane.enter(mark.life)) lane.activeAt = mark.clock;
      return lane;
    };
    for (std::int64_t split = 0; split < splits.front().asLong(); ++split) laneOf(split);
    for (const Value& awaited : splits.subspan(1)) laneOf(awaited.asLong()).activeAt = mark.clock;
  }
}

bool EventClock::isIdle(int source, const Lane& lane) const {
  const std::optional<Mark> mark = inputs_.markOf(source);
  // A source that no marker is known to come from, as behind a cycle, cannot be waited for.
  if (!mark)
    return inputs_.originStreams().lower_bound({source, 0}) ==
           inputs_.originStreams().upper_bound({source, UINT8_MAX});
  const auto times = lane.byLife.find(mark->life);
  if (times != lane.byLife.end() && times->second.hasNews()) return false;
  return mark->resting || mark->clock - lane.activeAt >= idleTimeout_;
}

void EventClock::advance() {
  lastTimes_ = nullptr;
  std::int64_t least = INT64_MAX, greatest = greatestOfLostLanes_;
  for (const auto& [id, lane] : lanes_) {
    greatest = std::max(greatest, lane.greatestTime());
    if (!isIdle(id.first, lane)) least = std::min(least, lane.greatestTime());
  }
  allIdle_ = least == INT64_MAX;
  const std::int64_t time = allIdle_ ? greatest : least;
  if (time == INT64_MIN) return;
  const std::int64_t watermark = std::clamp(time, -kFarthestTime, kFarthestTime) - settings_.lag.count();
  context_.runtime().eventTime().setWatermark(watermark_ = std::max(watermark_, watermark));
  // A tuple at the very watermark is still on time.
  const std::int64_t closed = allIdle_ ? watermark : watermark - 1;
  if (closed <= closedUpTo_) return;
  closedUpTo_ = closed;
  onAdvance_();
}

void EventClock::keepIn(TaskState& state) {
  if (const Value* saved = state.own.find(kStoredKey)) restore(*saved, state.loaded().isRescaled);
  state.beforePrepare.emplace_back([this, &state](std::int64_t) {
    if (Value now = save(); now != state.own.get(kStoredKey)) state.own.put(kStoredKey, std::move(now));
  });
}

Value EventClock::merge(std::span<const Value> stored, std::int64_t closedUpTo) {
  std::int64_t watermark = INT64_MAX;
  std::int64_t greatest = INT64_MIN;
  for (const Value& saved : stored) {
    const ValueList& list = saved.asList();
    watermark = std::min(watermark, list[0].asLong());
    for (auto at = list.begin() + 2; at != list.end(); at += 4) greatest = std::max(greatest, at[3].asLong());
  }
  return Value::list({watermark, closedUpTo, "", 0, 0, greatest});
}

// Task ids change when components come and go, so a source is stored by its component and its index.
Value EventClock::save() const {
  ValueList saved{watermark_, closedUpTo_};
  for (const auto& [id, lane] : lanes_) {
    const std::string& component = context_.getComponentId(id.first);
    saved.insert(saved.end(), {component, context_.getTaskIndex(id.first), id.second, lane.greatestTime()});
  }
  if (greatestOfLostLanes_ != INT64_MIN) saved.insert(saved.end(), {"", 0, 0, greatestOfLostLanes_});
  return saved;
}

// After a rescale a lane may carry what a slower lane had left unread, so its stored time says nothing about it.
void EventClock::restore(const Value& saved, bool isRescaled) {
  const ValueList& list = saved.asList();
  watermark_ = list[0].asLong();
  closedUpTo_ = list[1].asLong();
  if (watermark_ != INT64_MIN) context_.runtime().eventTime().setWatermark(watermark_);
  for (auto at = list.begin() + 2; at != list.end(); at += 4) {
    const std::vector<int> tasks = context_.getComponentTasks(at[0].asString());
    if (isRescaled || at[1].asLong() >= std::ssize(tasks)) {
      greatestOfLostLanes_ = std::max(greatestOfLostLanes_, at[3].asLong());
    } else {
      lanes_[{tasks[static_cast<std::size_t>(at[1].asLong())], at[2].asLong()}].restoredTime = at[3].asLong();
    }
  }
}

}  // namespace teacup
