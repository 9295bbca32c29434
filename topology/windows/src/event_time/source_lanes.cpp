#include "event_time/source_lanes.hpp"

#include <teacup/config/keys.hpp>

namespace teacup {

SourceLanes::SourceLanes(const MarkerDuty& duty, const Config& conf, TopologyContext& context,
                         std::int64_t restarts)
    : duty_(duty),
      context_(context),
      splits_(SourceSplits::of(context)),
      isFiniteSpout_(context.getRawTopology().spouts.contains(context.getThisComponentId()) &&
                     hasFiniteInput(context.getRawTopology(), context.getThisComponentId())),
      idleTimeout_(std::chrono::milliseconds(keys::setting(conf, keys::kIdleTimeout).asLong())),
      life_(static_cast<std::uint32_t>(drawLife(context)) + 2 * static_cast<std::uint32_t>(restarts)),
      task_(static_cast<std::uint16_t>(context.getThisTaskId())) {
  for (const std::string& stream : duty.streams) streams_.push_back(streamNumber(context.getThisStreams(), stream));
}

SourceLanes::Lane& SourceLanes::laneFor(std::uint32_t number) {
  return lanes_.try_emplace(number, Lane{.activeAt = clock_}).first->second;
}

void SourceLanes::findLane(const detail::StreamOrigin& stream) {
  const Streams& streams = context_.getThisStreams();
  lastStream_ = &stream;
  lastSplit_ = splits_.current;
  lastNumber_ = laneNumber(streams, streamNumber(streams, stream.stream), lastSplit_);
  lastLane_ = &laneFor(lastNumber_);
}

void SourceLanes::noteActivity() {
  for (auto& entry : lanes_) entry.second.activeAt = clock_;
}

bool SourceLanes::hasNews(bool resting) const {
  const bool hasAdvanced = splits_.closedUpTo && Value(*splits_.closedUpTo) != last_.closedUpTo;
  return emitsInEpoch_ != 0 || resting != last_.resting || hasAdvanced;
}

Mark SourceLanes::firstMark() {
  ++epoch_;
  last_ = {life_, epoch_};
  return last_;
}

Mark SourceLanes::endEpoch(bool resting) {
  emitsInEpoch_ = 0;
  ++epoch_;
  last_ = {life_, epoch_, resting, splits_.closedUpTo ? Value(*splits_.closedUpTo) : Value(), reportLanes(resting)};
  if (splits_.scriptedWatermark) last_.scriptedWatermark = *splits_.scriptedWatermark;
  return last_;
}

Value SourceLanes::reportLanes(bool hasFinished) {
  using Splits = std::vector<SourceSplits::Split>;
  const std::optional<Splits> splits = splits_.list ? splits_.list() : Splits{{0, isFiniteSpout_}};
  if (!splits) return {};
  for (auto& entry : lanes_) entry.second.isListed = false;
  ValueList reports;
  for (const SourceSplits::Split& split : *splits) {
    for (const std::uint8_t stream : streams_) {
      LaneReport lane = report(split, stream);
      if (hasFinished || (isFiniteSpout_ && !split.hasInput)) lane.state = LaneReport::State::Ended;
      lane.appendTo(reports);
    }
  }
  std::erase_if(lanes_, [](const auto& entry) { return !entry.second.isListed; });
  lastStream_ = nullptr;
  return reports;
}

LaneReport SourceLanes::report(const SourceSplits::Split& split, std::uint8_t stream) {
  const std::uint32_t number = laneNumber(context_.getThisStreams(), stream, split.number);
  Lane& lane = laneFor(number);
  lane.isListed = true;
  const bool isWaiting = isHeldBack(split.number);
  if (split.hasInput || isWaiting || lane.emitted != lane.emittedAtLastMark) lane.activeAt = clock_;
  lane.emittedAtLastMark = lane.emitted;
  const bool isIdle = isFiniteSpout_ ? !split.hasInput : clock_ - lane.activeAt >= idleTimeout_;

  LaneReport::State state = isWaiting ? LaneReport::State::HeldBack : LaneReport::State::Active;
  if (isIdle) state = LaneReport::State::Idle;
  lane.wasIdle = isIdle;
  return {number, stream, state, lane.emitted, split.name.isNull() ? lane.emitted : split.place, split.name};
}

void SourceLanes::holdBack(int window, const ValueList& message) {
  if (message[1] != Value(life_)) return;
  heldByWindow_.erase(window);
  for (const Value& lane : std::span(message).subspan(2)) {
    heldByWindow_[window].insert(static_cast<std::uint32_t>(lane.asLong()));
  }
}

// The streams of a split cannot wait apart, so it goes on while any of them is needed.
bool SourceLanes::isHeldBack(std::int64_t split) const {
  if (heldByWindow_.empty()) return false;
  bool anyIsHeld = false;
  for (const std::uint8_t stream : streams_) {
    const std::uint32_t number = laneNumber(context_.getThisStreams(), stream, split);
    const bool isHeld =
        std::ranges::any_of(heldByWindow_, [number](const auto& entry) { return entry.second.contains(number); });
    const auto lane = lanes_.find(number);
    if (!isHeld && (lane == lanes_.end() || !lane->second.wasIdle)) return false;
    anyIsHeld |= isHeld;
  }
  return anyIsHeld;
}

}  // namespace teacup
