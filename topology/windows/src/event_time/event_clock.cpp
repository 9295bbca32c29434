#include "event_time/event_clock.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "runtime_timers.hpp"
#include "services/event_time_service.hpp"

namespace teacup {
namespace {

using LaneState = LaneReport::State;

/// The times that the watermark follows from.
struct Front {
  void add(std::int64_t time, bool isIdle) {
    greatest = std::max(greatest, time);
    if (!isIdle) least = std::min(least, time);
  }
  // A tuple at the very watermark is still on time, unless no more is expected.
  std::int64_t closedUpTo(std::int64_t lag) const {
    const bool allIdle = least == INT64_MAX;
    const std::int64_t time = allIdle ? greatest : least;
    return time == kNoTime ? kNoTime : time - lag - (allIdle ? 0 : 1);
  }

  std::int64_t greatest;
  std::int64_t least = INT64_MAX;
};

}  // namespace

void EventClock::Settings::check() const {
  constexpr std::chrono::milliseconds kLongestLag{std::int64_t{1} << 40};
  if (time.lag && (time.lag->count() < 0 || *time.lag > kLongestLag))
    throw UsageError("the lag must be from 0 to 2^40 ms");
  if (time.watermarkInterval.count() < 1) throw UsageError("the watermark interval must be positive");
  if (quietTimeout && quietTimeout->count() < 1) throw UsageError("the quiet timeout must be positive");
}

TimeSummary EventClock::Times::settled() const {
  TimeSummary all = reported.settled();
  const TimeSummary& own = seen.settled();
  all.greatest = std::max(all.greatest, own.greatest);
  if (own.latestEpoch > all.latestEpoch) all.absorb(own);
  return all;
}

EventClock::EventClock(Settings settings, const Config& conf, TopologyContext& context)
    : settings_(std::move(settings)),
      context_(context),
      lag_(settings_.time.lag.value_or(std::chrono::milliseconds()).count()),
      fieldId_(settings_.time.field.id()),
      idleTimeout_(std::chrono::milliseconds(keys::setting(conf, keys::kIdleTimeout).asLong())),
      inputs_(conf, context) {
  if (context.getThisTaskIndex() == 0) pacer_.emplace(context);
  for (const auto& [source, stream] : inputs_.originStreams()) laneFor({source, stream});
  runtimeTimerEvery(context, settings_.time.watermarkInterval, [this] { onInterval(); });
  context.runtime().inspection().showTable("Event time", {"Source", "Latest time", "Status"},
                                           [this](detail::PageOfRows& page) { listLanes(page); });
}

EventClock::Lane& EventClock::laneFor(const LaneId& id) {
  const auto [lane, isNew] = lanes_.try_emplace(id);
  if (!isNew) return lane->second;
  lane->second.newsAt = freeTime_;
  if (!sources_.contains(id.first)) {
    const StormTopology& topology = context_.getRawTopology();
    const std::string& component = context_.getComponentId(id.first);
    sources_[id.first] = {topology.spouts.contains(component), hasFiniteInput(topology, component)};
  }
  return lane->second;
}

void EventClock::onInterval() {
  const Duration interval = settings_.time.watermarkInterval;
  detail::EventTimeService& service = context_.runtime().eventTime();
  if (!service.isHeldBack()) freeTime_ += interval;
  for (const int source : inputs_.passTime(interval)) settle(source);
  advance(true);
}

std::int64_t EventClock::admit(const Tuple& input) {
  const TimeField& field = settings_.time.field;
  if (lastStream_ != input.data().origin) {
    lastStream_ = input.data().origin;
    lastPlace_ = input.fieldIndex(field.name);
  }
  std::int64_t time = 0;
  try {
    time = field.read(input.getValue(lastPlace_));
  } catch (const Error& error) {
    throw Error(
        text::cat("field ", text::quote(field.name), " of ", describe(input), " is no time: ", error.what()));
  }
  const detail::Provenance& from = input.data().provenance;
  if (from.life == 0) return time;
  if (lastTimes_ == nullptr || lastProvenance_ != from) {
    lastProvenance_ = from;
    lastTimes_ = &laneFor({from.task, from.lane}).byLife[from.life].seen;
    inputs_.noteTuple(input);
  }
  lastTimes_->noteTuple(from.epoch, time, field.plausibleJump);
  return time;
}

bool EventClock::isBehindLag(const Tuple& input, std::int64_t time) const {
  const detail::Provenance& from = input.data().provenance;
  if (from.kind != detail::Provenance::Kind::Fresh || from.life == 0) return false;
  const Lane& lane = lanes_.at({from.task, from.lane});
  if (lane.scriptedWatermark) return time <= *lane.scriptedWatermark;
  // Only a tuple that its marker has not overtaken is known to have been sent after those that are settled.
  const bool followsSettled =
      from.life == lane.life && from.epoch > std::max(lane.settledEpoch, lane.times.latestEpoch);
  const TimeSummary before = followsSettled ? lane.times : TimeSummary{lane.restoredTime};
  return teacup::isBehindLag(time, lag_, before, settings_.time.field.plausibleJump);
}

bool EventClock::isOfFiniteInput(const Tuple& input) const {
  const auto source = sources_.find(input.data().provenance.task);
  return source != sources_.end() && source->second.isFinite;
}

std::string EventClock::describe(const Tuple& input) const {
  const detail::Provenance& from = input.data().provenance;
  const auto lane = lanes_.find({from.task, from.lane});
  std::string record = input.getValues().toString(200);
  if (settings_.time.takesCombinedInput) {
    record = text::cat("an element of the key ", input.getValue(0).toString(80), " at ",
                       input.getLongByField(settings_.time.field.name));
  }
  if (lane == lanes_.end()) return record;
  const LaneReport& report = lane->second.report;
  std::string place = report.name.isNull() ? "tuple {} of " + text::quote(context_.getComponentId(from.task))
                                           : std::string(report.name.asString());
  place.replace(place.find("{}"), 2, std::to_string(report.place));
  return text::cat(record, " (after ", place, ")");
}

void EventClock::onSystemTuple(const Tuple& input) {
  if (!isMarker(input)) return;
  const Inputs& subscribed = context_.getThisSources();
  bool hasChanged = false;
  for (const Value& value : input.getValue(0).asList()) {
    const MarkerEntry entry = MarkerEntry::of(value);
    for (const auto& [stream, field, lane, summary] : entry.times) {
      if (field != fieldId_ || !subscribed.contains({input.getSourceComponent(), std::string(stream.asString())}))
        continue;
      laneFor({entry.source, lane}).byLife[entry.mark.life].reported.noteSummary(entry.mark.epoch, summary);
    }
    if (!inputs_.update(input.getSourceTask(), entry)) continue;
    settle(entry.source);
    hasChanged = true;
  }
  if (hasChanged) advance(false);
}

void EventClock::settle(int source) {
  const std::optional<Mark> mark = inputs_.markOf(source);
  if (!mark) return;
  lastTimes_ = nullptr;
  takeReports(source, *mark);
  auto at = lanes_.lower_bound({source, 0});
  while (at != lanes_.end() && at->first.first == source) {
    settleLane(at->first, at->second, *mark);
    const Times& times = at->second.byLife.at(mark->life);
    const bool hasEnded = !at->second.isReported && !times.seen.hasNews() && !times.reported.hasNews();
    at = hasEnded ? lanes_.erase(at) : std::next(at);
  }
}

// A split has its lane before its first tuple, so that the others cannot run ahead of it.
void EventClock::takeReports(int source, const Mark& mark) {
  for (auto at = lanes_.lower_bound({source, 0}); at != lanes_.end() && at->first.first == source; ++at) {
    at->second.isReported = mark.lanes.isNull();
    at->second.report.state = LaneState::Active;
  }
  if (mark.lanes.isNull()) return;
  const ValueList& reports = mark.lanes.asList();
  for (std::size_t i = 0; i < reports.size(); i += LaneReport::kValues) {
    LaneReport report = LaneReport::at(&reports[i]);
    const bool leadsHere = inputs_.originStreams().contains({source, static_cast<std::uint8_t>(report.stream)});
    if (!leadsHere && !lanes_.contains({source, report.lane})) continue;
    Lane& lane = laneFor({source, report.lane});
    lane.isReported = true;
    lane.report = std::move(report);
  }
}

void EventClock::settleLane(const LaneId& id, Lane& lane, const Mark& mark) {
  if (lane.life != mark.life) {
    lane.byLife.erase(lane.life);
    lane.life = mark.life;
    lane.settledEpoch = 0;
    lane.times = {};
  }
  if (!mark.scriptedWatermark.isNull()) lane.scriptedWatermark = mark.scriptedWatermark.asLong();
  if (mark.resting) lane.report.state = std::max(lane.report.state, LaneState::Idle);
  lane.settledEpoch = std::max(lane.settledEpoch, mark.epoch);
  Times& times = lane.byLife[lane.life];
  times.reported.settle(mark.epoch);
  times.seen.settle(mark.epoch);

  const TimeSummary before = lane.times;
  lane.times = times.settled();
  lane.times.greatest = std::max({lane.times.greatest, before.greatest, lane.restoredTime});
  if (lane.times.latestEpoch != before.latestEpoch) {
    lane.newsAt = freeTime_;
    newsAt_ = freeTime_;
    // Any lane can bear a suspect time out. But one that is passed over now must not count when they reach it.
    greatest_ = std::max(greatest_, lane.times.greatest);
    if (lane.times.suspect <= greatest_ + settings_.time.field.plausibleJump) {
      lane.times.greatest = std::max(lane.times.greatest, lane.times.suspect);
    }
  }
  greatest_ = std::max(greatest_, lane.times.greatest);
  if (!mark.closedUpTo.isNull()) followSiblings(id, lane, mark.closedUpTo.asLong());
}

void EventClock::followSiblings(const LaneId& id, const Lane& lane, std::int64_t closedUpTo) {
  const std::string& component = context_.getComponentId(id.first);
  Siblings& siblings = siblings_[{component, id.second}];
  siblings.closedByTask[id.first] = closedUpTo;
  std::int64_t& time = siblings.timeByClosure.try_emplace(closedUpTo, kNoTime).first->second;
  time = std::max(time, lane.times.greatest);
  if (siblings.closedByTask.size() < context_.getComponentTasks(component).size()) return;

  std::int64_t closedByAll = INT64_MAX;
  for (const auto& entry : siblings.closedByTask) closedByAll = std::min(closedByAll, entry.second);
  while (!siblings.timeByClosure.empty() && siblings.timeByClosure.begin()->first <= closedByAll) {
    siblings.time = std::max(siblings.time, siblings.timeByClosure.begin()->second);
    siblings.timeByClosure.erase(siblings.timeByClosure.begin());
  }
}

bool EventClock::isQuiet(const Lane& lane) const {
  // The latest news may have come just before the end of an interval.
  return settings_.quietTimeout && lane.report.state != LaneState::HeldBack &&
         freeTime_ - lane.newsAt > *settings_.quietTimeout && !context_.runtime().eventTime().hasQueuedInput();
}

bool EventClock::isIdle(int source, const Lane& lane) const {
  // A source that no marker is known to come from, as behind a cycle, cannot be waited for.
  if (!inputs_.markOf(source)) return !inputs_.isOrigin(source);
  const auto times = lane.byLife.find(lane.life);
  if (times != lane.byLife.end() && (times->second.seen.hasNews() || times->second.reported.hasNews()))
    return false;
  return lane.report.state >= LaneState::Idle || isQuiet(lane);
}

std::int64_t EventClock::soundTimeOf(const LaneId& id, const Lane& lane) const {
  if (lane.scriptedWatermark)
    return *lane.scriptedWatermark == kNoTime ? kNoTime : *lane.scriptedWatermark + lag_ + 1;
  const std::int64_t time = std::max(lane.times.greatest, lane.restoredTime);
  if (siblings_.empty()) return time;
  const auto siblings = siblings_.find({context_.getComponentId(id.first), id.second});
  return siblings != siblings_.end() ? std::max(time, siblings->second.time) : time;
}

// A split that has brought nothing in this run, and that its spout has left behind, is taken to be complete, as the
// file of an earlier day is.
std::int64_t EventClock::startOfNextRun() const {
  using Stream = std::pair<std::string, std::int64_t>;
  std::map<Stream, std::int64_t> greatest;
  std::set<Stream> withEndedLanes;
  std::int64_t start = INT64_MAX;
  for (const auto& [id, lane] : lanes_) {
    const Stream stream{context_.getComponentId(id.first), lane.report.stream};
    const std::int64_t time = soundTimeOf(id, lane);
    std::int64_t& ofStream = greatest.try_emplace(stream, kNoTime).first->second;
    ofStream = std::max(ofStream, time);
    if (lane.report.state != LaneState::Ended) continue;
    withEndedLanes.insert(stream);
    if (lane.times.latestEpoch != 0) start = std::min(start, time);
  }
  for (const Stream& stream : withEndedLanes) start = std::min(start, greatest.at(stream));
  return start;
}

void EventClock::advance(bool isInterval) {
  Front sound{greatest_};
  Front hopeful{greatest_};
  Front ofAllLanes{greatest_};
  std::vector<Pacer::Lane> paced;
  bool isScripted = false;
  allQuiet_ = settings_.quietTimeout && freeTime_ - newsAt_ > *settings_.quietTimeout;
  for (const auto& [id, lane] : lanes_) {
    const Source& source = sources_.at(id.first);
    const bool isLaneIdle = isIdle(id.first, lane);
    const std::int64_t time = soundTimeOf(id, lane);
    const bool keepsWindowsOpen = holdsForEnd(id, lane) && !isLaneIdle;
    const bool trusts = settings_.trust == Trust::AtOnce || (settings_.trust == Trust::WhenIdle && isLaneIdle);
    const bool isHopeful = trusts && !source.isFinite && !lane.scriptedWatermark;
    isScripted |= lane.scriptedWatermark.has_value();
    sound.add(keepsWindowsOpen ? kNoTime : time, isLaneIdle);
    hopeful.add(keepsWindowsOpen ? kNoTime : std::max(time, isHopeful ? lane.times.suspect : kNoTime), isLaneIdle);
    const bool hasEndedForGood = lane.report.state == LaneState::Ended && !settings_.mayRunAgain;
    ofAllLanes.add(time, isLaneIdle && (time == kNoTime || hasEndedForGood));
    allQuiet_ &= isLaneIdle && isQuiet(lane);
    if (isLaneIdle || lane.scriptedWatermark) continue;
    if (isInterval && !source.isFinite) warnIfHeldUp(id, lane);
    if (!source.isSpout) continue;
    const bool isHeld = lane.report.state == LaneState::HeldBack;
    const bool isSilent = freeTime_ - lane.newsAt > idleTimeout_;
    paced.push_back({id.first, lane.life, id.second, time, lane.report.emitted, isHeld,
                     isSilent && (isHeld || (!source.isFinite && lane.report.emitted != 0))});
  }
  if (pacer_) pacer_->pace(paced, isInterval);
  if (settings_.waitsForNextRun) {
    const std::int64_t start = startOfNextRun();
    sound.least = std::min(sound.least, start);
    hopeful.least = std::min(hopeful.least, start);
  }

  allIdle_ = sound.least == INT64_MAX;
  closure_.surelyClosedUpTo = std::max(closure_.surelyClosedUpTo, sound.closedUpTo(lag_));
  closure_.closedUpTo = std::max(closure_.surelyClosedUpTo, hopeful.closedUpTo(lag_));
  closure_.mayReopenAfter = settings_.time.lag ? ofAllLanes.closedUpTo(lag_) : kNoTime;
  // A tuple at the very watermark is still on time, unless no more is expected or a test has said otherwise.
  const std::int64_t pastClosed = allIdle_ || isScripted ? 0 : 1;
  if (const std::int64_t closed = sound.closedUpTo(lag_); closed != kNoTime) {
    watermark_ = std::max(watermark_, closed + pastClosed);
  }
  const std::int64_t hoped = hopeful.closedUpTo(lag_);
  publishWatermark(hoped == kNoTime ? watermark_ : std::max(watermark_, hoped + pastClosed));
  onAdvance();
}

bool EventClock::holdsForEnd(const LaneId& id, const Lane& lane) const {
  return settings_.waitsForEnd && sources_.at(id.first).isFinite && !lane.scriptedWatermark;
}

void EventClock::stopWaitingForEnd() {
  settings_.waitsForEnd = false;
  advance(false);
}

void EventClock::warnIfHeldUp(const LaneId& id, const Lane& lane) const {
  constexpr std::chrono::minutes kPatience{1};
  const Duration silence = newsAt_ - lane.newsAt;
  const bool isNewlyOverdue = silence >= kPatience && freeTime_ - lane.newsAt < 2 * kPatience;
  if (!isNewlyOverdue || lane.report.state != LaneState::Active || lane.report.emitted == 0) return;
  if (soundTimeOf(id, lane) > watermark_ + lag_ && watermark_ != kNoTime) return;
  context_.runtime().warn(
      "held up", text::cat("waits for ", text::quote(context_.getComponentId(id.first)),
                           ", whose input flows, but has brought it no tuple for a minute: to go on without such a "
                           "source, call withQuietTimeout"));
}

void EventClock::keepIn(TaskState& state) {
  if (const Value* saved = state.own.find(kStoredKey)) restore(*saved, state.loaded().isRescaled);
  state.beforePrepare.emplace_back([this, &state](std::int64_t) {
    if (Value now = save(); now != state.own.get(kStoredKey)) state.own.put(kStoredKey, std::move(now));
  });
}

Value EventClock::merge(std::span<const Value> stored) {
  std::int64_t watermark = INT64_MAX;
  std::int64_t closedUpTo = INT64_MAX;
  std::int64_t greatest = kNoTime;
  for (const Value& saved : stored) {
    const ValueList& list = saved.asList();
    watermark = std::min(watermark, list[0].asLong());
    closedUpTo = std::min(closedUpTo, list[1].asLong());
    for (auto at = list.begin() + 2; at != list.end(); at += 4) greatest = std::max(greatest, at[3].asLong());
  }
  return Value::list({watermark, closedUpTo, "", 0, 0, greatest});
}

// Task ids change when components come and go, so a source is stored by its component and its index.
Value EventClock::save() const {
  ValueList saved{watermark_, closure_.surelyClosedUpTo, "", 0, 0, greatest_};
  for (const auto& [id, lane] : lanes_) {
    const std::string& component = context_.getComponentId(id.first);
    const std::int64_t time = std::max(lane.times.greatest, lane.restoredTime);
    saved.insert(saved.end(), {component, context_.getTaskIndex(id.first), id.second, time});
  }
  return saved;
}

// After a rescale a lane may carry what a slower lane had left unread, so its stored time says nothing about it.
void EventClock::restore(const Value& saved, bool isRescaled) {
  const ValueList& list = saved.asList();
  watermark_ = list[0].asLong();
  closure_ = {list[1].asLong(), list[1].asLong()};
  context_.runtime().eventTime().setWatermark(watermark_);
  for (auto at = list.begin() + 2; at != list.end(); at += 4) {
    greatest_ = std::max(greatest_, at[3].asLong());
    const std::vector<int> tasks = context_.getComponentTasks(at[0].asString());
    if (isRescaled || at[1].asLong() >= std::ssize(tasks)) continue;
    laneFor({tasks[static_cast<std::size_t>(at[1].asLong())], at[2].asLong()}).restoredTime = at[3].asLong();
  }
}

}  // namespace teacup
