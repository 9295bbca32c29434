#include "windows/window_task.hpp"

#include <teacup/text.hpp>

#include "counted/counted_windows.hpp"
#include "engine/engine.hpp"
#include "event_time/source_splits.hpp"
#include "services/window_service.hpp"
#include "state/guarantee.hpp"
#include "state/kept_inputs.hpp"
#include "state/state_location.hpp"
#include "windows/clock_time.hpp"
#include "windows/window_reports.hpp"

namespace teacup {

WindowTask::WindowTask(const WindowPlan& plan, Bolt bolt, const Config& conf, TopologyContext& context,
                       OutputCollector& out)
    : plan_(plan),
      settings_(plan.settings),
      bolt_(std::move(bolt)),
      conf_(conf),
      context_(context),
      out_(out),
      inspection_(context.runtime().inspection()),
      watcher_(ResultWatcher::of(context)),
      isStored_(usesBarriers(conf)),
      keepsOpenWindows_(keys::setting(conf, keys::kKeepOpenWindows).asBool()),
      mostBytes_(static_cast<std::size_t>(keys::setting(conf, keys::kWindowMemory).asLong()) << 20),
      downstream_(Downstream::of(context.getRawTopology(), context.getThisComponentId())),
      alwaysGivesParts_(!plan.isJoin &&
                        (settings_.furtherFirings == FurtherFirings::Parts || !downstream_.addingSink.empty())) {
  makeTime();
  if (isStored_) {
    restore(TaskState::opened(conf, context));
  } else {
    makeWindows();
  }
  time_->onAdvance = [this] { advance(); };
  time_->start();
  if (settings_.earlyResults) {
    runtimeTimerEvery(context, *settings_.earlyResults, [this] {
      windows_->advanceTo(time_->closure().closedUpTo);
      windows_->fireEarly();
      afterFirings(time_->closure());
    });
  }
  context.runtime().windows().keepsTuplesOnPurpose();
  context.runtime().windows().emitsInBursts();
  KeptInputs::of(conf, context).setHoldsBarriers(false);
  context.onFlush([this](FlushReason reason) { flush(reason); });
  inspection_.showTable("Open windows", kColumnsOfOpenWindows,
                        [this](detail::PageOfRows& page) { listOpenWindows(*windows_, plan_, eventClock_, page); });
}

void WindowTask::makeTime() {
  if (plan_.hasOwnTime) {
    time_ = bolt_.own->makeTime(context_);
    return;
  }
  if (plan_.isOnTheClock()) {
    // As in Storm, such windows start with their task, unless other tasks or a later start must agree on them.
    const bool isAligned =
        isStored_ || plan_.takesCombinedInput || settings_.offset.count() != 0 || settings_.includesStart;
    origin_ = isAligned ? 0 : clockMilliseconds(context_);
    time_ = std::make_unique<ClockTime>(settings_, WindowGrid(settings_, origin_), context_);
    return;
  }
  // A spout that may have only so many tuples pending would never get to the end that the windows wait for.
  const bool mayStarve = !isStored_ && !conf_.get(keys::kMaxSpoutPending).isNull();
  waitsForEnd_ = !settings_.lag && !mayStarve;
  EventClock::Settings settings{plan_.eventTime(), settings_.quietTimeout, EventClock::Trust::AtOnce, waitsForEnd_};
  settings.mayRunAgain = isStored_ && locateState(context_.getRawTopology(), conf_).provider != nullptr;
  settings.waitsForNextRun = keepsOpenWindows_;
  if (!downstream_.aggregate.empty() || plan_.isJoin) settings.trust = EventClock::Trust::WhenIdle;
  if (plan_.countsTuples()) settings.trust = EventClock::Trust::Never;
  auto clock = std::make_unique<EventClock>(std::move(settings), conf_, context_);
  eventClock_ = clock.get();
  time_ = std::move(clock);
  waitsForEnd_ &= hasFiniteInput(context_.getRawTopology(), context_.getThisComponentId());
}

void WindowTask::makeWindows() {
  windows_.reset();
  const WindowGrid grid(settings_, origin_);
  std::unique_ptr<Contents> aggregates = bolt_.makeAggregates();
  aggregates_ = aggregates.get();
  if (plan_.countsTuples()) {
    windows_ = plan_.holdsTuples ? bufferedWindows(plan_, grid, *this)
                                 : countedAggregates(plan_, std::move(aggregates), *this);
    windows_->advanceTo(time_->closure().closedUpTo);
    return;
  }
  WindowEngine::Setup setup{.owner = *this,
                            .aggregates = std::move(aggregates),
                            .keepsAdded = alwaysGivesParts_ || !isStored_ || !downstream_.aggregate.empty(),
                            .keepsResults = !downstream_.follower.empty() && !plan_.holdsTuples,
                            .hasEarlyResults = settings_.earlyResults.has_value(),
                            .sortsKeys = !plan_.takesCombinedInput,
                            .isKeyed = plan_.isKeyed()};
  windows_ = settings_.sessions ? sessionWindows(std::move(setup), settings_.length->amount)
                                : paneWindows(std::move(setup), grid);
}

void WindowTask::restore(TaskState& state) {
  if (bolt_.own != nullptr) bolt_.own->checkStored(state.own);
  upgradeStoredWindows(plan_, state.own);
  time_->keepIn(state);
  makeWindows();
  windows_->restore(state.own);
  state.beforePrepare.emplace_back([this](std::int64_t /*txid*/) { windows_->save(); });
}

void WindowTask::execute(const Tuple& input) {
  if (input.isSystem()) {
    time_->onSystemTuple(input);
    if (!isMarker(input)) out_.ack(input);
    return;
  }
  if (input.isTracked() && !hasHadTrackedInput_) keepHeldAlive();
  if (hasFinished_) {
    // Without another flush, a tuple that comes after the end of the input would wait for ever.
    hasFinished_ = false;
    context_.runtime().windows().requestFlush();
  }
  const std::int64_t time = time_->admit(input);
  const bool hasFirstTime = plan_.takesCombinedInput && eventClock_ != nullptr;
  const Windows::Times times{hasFirstTime ? input.getLong(kFirstTime) : time, time};
  if (times.first <= time_->closure().closedUpTo && !mayAddBehindWatermark(input, times)) return;
  windows_->add(input, times);
  if (plan_.hasOwnTime) time_->afterAdding();
}

bool WindowTask::mayAddBehindWatermark(const Tuple& input, Windows::Times times) {
  const bool isReplay = input.isTracked() && (eventClock_ == nullptr ||
                                              input.data().provenance.kind == detail::Provenance::Kind::Replay);
  hasHadReplay_ |= isReplay && eventClock_ != nullptr;
  const bool hasWayOut = !settings_.lateTupleStream.empty() || settings_.dropsLateTuples;
  if (eventClock_ != nullptr && eventClock_->isBehindLag(input, times.last) &&
      !windows_->areOpen(input, times, time_->closure().closedUpTo)) {
    const bool isLate =
        eventClock_->isOfFiniteInput(input) ? hasWayOut && settings_.lag : hasWayOut || settings_.lag;
    if (isLate) {
      onLate(input, times.last);
      return false;
    }
  }
  if (alwaysGivesParts_ || !windows_->hasForgotten(input, times)) return true;

  // At least once, a replay may come at any time, and whoever takes the results must expect repeats anyway.
  if (isReplay && !plan_.isJoin && downstream_.replacingSink.empty()) return true;
  if (!hasWayOut) refuseForgotten(input);
  onLate(input, times.last);
  return false;
}

void WindowTask::refuseForgotten(const Tuple& input) const {
  const std::string record =
      eventClock_ != nullptr ? eventClock_->describe(input) : input.getValues().toString(200);
  const bool couldWait = settings_.lag && eventClock_ != nullptr && eventClock_->isOfFiniteInput(input);
  throw Error(text::cat(
      record, " belongs to a window that has fired and is no longer remembered, so its result would be wrong. ",
      couldWait ? "To have the windows wait for the end of the input, set no lag. " : "",
      "To keep windows open for longer, give a greater lag with withLag. To remember more of them, raise ",
      keys::kWindowMemory, ". To leave such records out, call withLateTupleStream or withLateTuplesDropped"));
}

void WindowTask::onLate(const Tuple& input, std::int64_t time) {
  const std::string& stream = settings_.lateTupleStream;
  const auto describe = [&] {
    const std::string record = eventClock_ != nullptr ? eventClock_->describe(input) : input.toString();
    return text::cat("has a late tuple, ", record, ", which is ", context_.getWatermark().value_or(time) - time,
                     " ms behind the watermark; such tuples are counted, and ",
                     stream.empty() ? "dropped" : "go to its stream for them");
  };
  const std::int64_t elements = plan_.takesCombinedInput ? input.getLong(kCount) : 1;
  context_.runtime().windows().noteLate(input, elements, describe);
  if (!stream.empty()) {
    out_.emit(stream, input, {plan_.takesCombinedInput ? input.getValue(kOriginal) : listOf(input.getValues())});
  }
  out_.ack(input);
}

void WindowTask::keepHeldAlive() {
  hasHadTrackedInput_ = true;
  const Duration timeout = std::chrono::seconds(keys::setting(conf_, keys::kMessageTimeout).asLong());
  runtimeTimerEvery(context_, timeout / 4, [this] {
    windows_->forEachHeld([this](const Tuple& tuple) { context_.runtime().windows().keepAlive(tuple); });
  });
}

void WindowTask::advance() {
  if (eventClock_ != nullptr && eventClock_->isWaitingForEnd() && windows_->bytes() > mostBytes_) {
    eventClock_->stopWaitingForEnd();  // That advances.
    return;
  }
  Closure closure = time_->closure();
  windows_->advanceTo(closure.closedUpTo);
  const bool isQuiet = eventClock_ != nullptr && eventClock_->isQuiet();
  if (isQuiet || plan_.firesAtOnce) windows_->fireAll();
  if (isQuiet) closure.closedUpTo = INT64_MAX;
  forgetOldWindows();
  afterFirings(closure);
}

// Little is remembered while every source is ahead, so a job that runs for months has no memory that only grows.
void WindowTask::forgetOldWindows() {
  constexpr std::size_t kShareIfNeeded = 8;
  constexpr std::size_t kShareOtherwise = 128;
  const Closure& closure = time_->closure();
  if (eventClock_ == nullptr && !plan_.followsEventTime) {
    windows_->forget(closure.surelyClosedUpTo, 0);
    return;
  }
  windows_->forget(closure.surelyClosedUpTo, waitsForEnd_ ? mostBytes_ : mostBytes_ / kShareIfNeeded);
  if (hasHadTrackedInput_) return;
  windows_->forget(std::min(closure.surelyClosedUpTo, closure.mayReopenAfter), mostBytes_ / kShareOtherwise);
}

// A result that may be taken back must reach a follower by itself, which is several times slower than combining.
std::int64_t WindowTask::forgetsAtOnceUpTo() const {
  if (downstream_.follower.empty() || settings_.sessions || hasHadTrackedInput_) return kNoTime;
  return std::min(time_->closure().surelyClosedUpTo, time_->closure().mayReopenAfter);
}

void WindowTask::afterFirings(const Closure& closure) {
  if (bolt_.own != nullptr) bolt_.own->afterFirings(closure, time_->isIdle() && !windows_->hasUnfired());
  if (eventClock_ == nullptr && !plan_.followsEventTime) return;
  SourceSplits& splits = SourceSplits::of(context_);
  splits.closedUpTo = closure.surelyClosedUpTo;
  if (splits.list) return;
  splits.list = [this] { return std::vector<SourceSplits::Split>{{0, !time_->isIdle()}}; };
}

void WindowTask::flush(FlushReason reason) {
  if (reason == FlushReason::Drain) {
    if (isStored_ || !context_.runtime().windows().isAboutToStop()) return;
    windows_->advanceTo(time_->closure().closedUpTo);
    // Where a window on the clock ends is a matter of chance anyway. Any other is left to the replays.
    const bool endsByClock = plan_.isOnTheClock() && (settings_.length->isTime || settings_.slide.isTime);
    if (endsByClock || (plan_.followsWindows && !plan_.followsEventTime)) windows_->fireAll();
  } else if (keepsOpenWindows_) {
    windows_->advanceTo(time_->closure().closedUpTo);
  } else if (time_->closeLastWindow()) {
    windows_->advanceTo(time_->closure().closedUpTo);
    windows_->clear();
  } else {
    windows_->fireAll();
  }
  hasFinished_ |= reason == FlushReason::EndOfInput;
  afterFirings(time_->closure());
}

void WindowTask::stop() {
  windows_->forEachHeld([this](const Tuple& tuple) {
    if (!tuple.isAnswered() && tuple.isTracked()) out_.fail(tuple);
  });
  if (isStored_ || !windows_->hasUnfired()) return;
  context_.log(LogLevel::Warn,
               "stops with windows that have not fired: their tuples fail, or if untracked are lost");
}

bool WindowTask::givesPart(const Firing& firing) const {
  if (firing.isPart || alwaysGivesParts_) return true;
  if (settings_.furtherFirings) return false;
  const bool mayGiveParts = downstream_.replacingSink.empty();
  // Such a window fires twice only because a stop has cut it in two, and a program for Storm expects no repeat.
  const bool endsByChance = eventClock_ == nullptr && !plan_.followsEventTime;
  if (endsByChance && !isStored_) return mayGiveParts;
  // After a failure, the result that a follower is to take back may never have reached it.
  if (downstream_.aggregate.empty()) return mayGiveParts && hasHadReplay_ && !downstream_.follower.empty();
  // To fail the job is no answer to a replay.
  if (!firing.anchors().empty()) return mayGiveParts;
  if (endsByChance && mayGiveParts) return true;
  throw Error(text::cat("the window of ", firing.key.toString(80), " that ends at ", firing.end,
                        " has to fire again, but ", text::quote(downstream_.aggregate),
                        " has already counted its result. If that adds results up, call ",
                        "withFurtherFirings(FurtherFirings::Parts), and if it takes the last, "
                        "withFurtherFirings(FurtherFirings::Whole). ",
                        "To have a window fire only once, give it a lag that covers all disorder, and for input "
                        "that grows from run to run set ",
                        keys::kKeepOpenWindows));
}

void WindowTask::fire(Firing& firing) {
  if (firing.isFurther && !plan_.isJoin && givesPart(firing)) {
    firing.isPart = true;
    firing.replaced = {};
    firing.replacedResults = {};
    firing.tuples = firing.fresh();
    if (firing.added) firing.aggregate = firing.added;
  }
  inspection_.countFiring();
  if (inspection_.isExplained()) {
    inspection_.note(detail::InspectionService::Happening::Firing, describeFiring(firing, aggregates_));
  }
  watcher_.whileGiving([&] { return resultOf(firing, plan_, aggregates_); }, [&] { bolt_.fire(firing); });
}

void WindowTask::ack(const Tuple& tuple) {
  if (bolt_.own != nullptr) {
    bolt_.own->ack(tuple);
  } else {
    out_.ack(tuple);
  }
}

Value WindowTask::keyOf(const Tuple& tuple) const {
  if (plan_.keyOf) return plan_.keyOf(tuple);
  if (plan_.keyFields.empty()) return {};
  if (plan_.keyFields.size() > 1) return listOf(tuple.select(plan_.keyFields));
  if (lastStream_ != tuple.data().origin) {
    placeOfKey_ = tuple.fieldIndex(plan_.keyFields[0]);
    lastStream_ = tuple.data().origin;
  }
  return tuple.getValue(placeOfKey_);
}

}  // namespace teacup
