#include <teacup/text.hpp>

#include "event_time/event_clock.hpp"
#include "graph/wiring.hpp"
#include "runtime_timers.hpp"
#include "services/window_service.hpp"
#include "state/guarantee.hpp"
#include "state/kept_inputs.hpp"
#include "state/task_state.hpp"
#include "windows/window_settings.hpp"

namespace teacup {
namespace {

/// Tells a bolt's windows the time, keeps their tuples alive, and gathers replays in rounds. `Outer` is a rich or a
/// stateful bolt.
template <class Outer>
class WindowedBoltAdapter : public Adapter<Outer, IWindowedBolt>,
                            private ForwardingCollector,
                            private Windows::Owner {
 public:
  explicit WindowedBoltAdapter(std::unique_ptr<IWindowedBolt> bolt)
      : Adapter<Outer, IWindowedBolt>(std::move(bolt)),
        settings_(this->inner().getWindowSettings()),
        aggregator_(dynamic_cast<BaseAggregatingWindowedBolt*>(&this->inner())),
        windowsProvider_(dynamic_cast<WindowsProvider*>(&this->inner())),
        shape_(shapeOf(settings_, aggregator_ != nullptr)) {}
  ~WindowedBoltAdapter() override { this->destroyInner(); }

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    this->inner().declareOutputFields(declarer);
    if (!settings_.lateTupleStream.empty()) declarer.declareStream(settings_.lateTupleStream, {"late_tuple"});
  }
  ComponentTraits traits() const override {
    if (windowsProvider_ != nullptr) {
      return windowsProvider_->amend(traitsOf(settings_, shape_, windowsProvider_->storedContent()));
    }
    const std::string_view holding = aggregator_ != nullptr ? "aggregates" : "tuples";
    return traitsOf(settings_, shape_, storedWindows(settings_, settings_.keyFields, holding));
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    attach(out);
    context_ = &context;
    exactlyOnce_ = isExactlyOnce(conf);
    messageTimeout_ = std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong());
    if (shape_.inOrder) {
      followTheClock();
    } else {
      eventClock_.emplace(eventTimeOf(settings_), conf, context,
                          [this] { windows_->advanceTo(eventClock_->closedUpTo()); });
    }
    exactlyOnce_ ? restore(TaskState::opened(conf, context)) : makeWindows();
    context.runtime().windows().keepsTuplesOnPurpose();
    KeptInputs::of(conf, context).setHoldsBarriers(false);
    context.onFlush([this](FlushReason reason) { flush(reason); });
    this->inner().prepare(conf, context, *this);
  }

  void execute(const Tuple& input) override {
    if (catchUpTo_) catchUp();
    if (input.isSystem()) return onSystemTuple(input);
    if (input.isTracked() && !keepsAlive_) keepAlive();
    if (hasFinished_) {
      // Without another flush, a tuple that comes after the end of the input would wait for ever.
      hasFinished_ = false;
      context_->runtime().windows().requestFlush();
    }
    if (!eventClock_) {
      windows_->add(input, std::max(clockMilliseconds(*context_), closedUpTo_ + 1));
      if (windowsProvider_ != nullptr && windows_->hasGathered()) openRound(false);
      return;
    }
    const std::int64_t time = eventClock_->admit(input);
    if (eventClock_->isLate(input, time)) return onLate(input, time);
    windows_->add(input, time);
    const bool afterTimeout = input.data().provenance.kind == detail::Provenance::Kind::ReplayAfterTimeout;
    if (afterTimeout || (time <= eventClock_->closedUpTo() && windows_->hasGathered())) openRound(afterTimeout);
  }

  void cleanup() override {
    windows_->forEachHeld([this](const Tuple& tuple) {
      if (!tuple.isAnswered() && tuple.isTracked()) next().fail(tuple);
    });
    if (!exactlyOnce_ && windows_->hasUnseenTuples())
      context_->log(LogLevel::Warn,
                    "stops with windows that have not fired: their tuples fail, or if untracked are lost");
    this->inner().cleanup();
  }

 protected:
  /// Drops what the windows held without a word.
  void makeWindows() {
    windows_ = windowsProvider_ != nullptr                 ? windowsProvider_->makeWindows(*this)
               : aggregator_ != nullptr || shape_.sessions ? separateWindows(shape_, *this, aggregator_)
                                                           : bufferedWindows(shape_, *this);
    windows_->advanceTo(eventClock_ ? eventClock_->closedUpTo() : closedUpTo_);
  }

 private:
  /// The time in which replays are gathered.
  enum class Round { None, Short, Long };

  void onSystemTuple(const Tuple& input) {
    if (isMarker(input)) return eventClock_->onMarker(input);
    if (windowsProvider_ != nullptr) windowsProvider_->onSystemTuple(input);
    next().ack(input);
  }

  void followTheClock() {
    const std::int64_t now = clockMilliseconds(*context_);
    const bool isAligned = exactlyOnce_ || windowsProvider_ != nullptr;
    shape_.origin = isAligned ? 0 : now;  // After a restart it must be the same.
    if (!shape_.slide.isTime && !shape_.length.isTime) return;
    constexpr std::int64_t kLooksInAGap = 10;
    const std::chrono::milliseconds period(shape_.sessions
                                               ? std::max<std::int64_t>(1, shape_.length.amount / kLooksInAGap)
                                           : shape_.slide.isTime ? shape_.slide.amount
                                                                 : shape_.length.amount);
    const auto look = [this] {
      windows_->advanceTo(closedUpTo_ = std::max(closedUpTo_, clockMilliseconds(*context_)));
    };
    if (shape_.slide.isTime && (!exactlyOnce_ || windowsProvider_ != nullptr)) closedUpTo_ = now;
    if (!isAligned) return runtimeTimerEvery(*context_, period, look);
    runtimeTimer(*context_, period - std::chrono::milliseconds(now) % period, [this, period, look] {
      runtimeTimerEvery(*context_, period, look);
      look();
    });
  }

  void restore(TaskState& state) {
    if (eventClock_) {
      eventClock_->keepIn(state);
    } else {
      closedUpTo_ = state.own.get(kClockTimeKey, closedUpTo_).asLong();
    }
    makeWindows();
    windows_->restore(state.own, held.storeIn(state.own));
    if (windows_->hasGathered()) openRound(false);
    if (const Value* time = state.own.find(kCatchUpKey)) {
      catchUpTo_ = time->asLong();
      runtimeTimer(*context_, {}, [this] { catchUp(); });
    }
    state.beforePrepare.emplace_back([this, &state](std::int64_t) {
      held.save();
      windows_->save();
      if (!eventClock_ && state.own.get(kClockTimeKey) != Value(closedUpTo_))
        state.own.put(kClockTimeKey, closedUpTo_);
    });
  }

  // This waits until the bolt has been prepared, since windows may fire.
  void catchUp() {
    if (!catchUpTo_) return;
    const std::int64_t time = *catchUpTo_;
    catchUpTo_.reset();
    TaskState::of(*context_).own.remove(kCatchUpKey);
    if (eventClock_) {
      eventClock_->closeUpTo(time);
    } else {
      closedUpTo_ = std::max(closedUpTo_, time);
    }
    windows_->advanceTo(time);
  }

  void keepAlive() {
    keepsAlive_ = true;
    runtimeTimerEvery(*context_, messageTimeout_ / 4, [this] {
      windows_->forEachHeld([this](const Tuple& tuple) { context_->runtime().windows().keepAlive(tuple); });
    });
  }

  // Trees that were lost together time out over as much as a message timeout.
  void openRound(bool afterTimeout) {
    const Round wanted = afterTimeout ? Round::Long : Round::Short;
    if (round_ >= wanted) return;
    round_ = wanted;
    runtimeTimer(*context_, afterTimeout ? messageTimeout_ : settings_.watermarkInterval, [this, wanted] {
      if (round_ != wanted) return;
      round_ = Round::None;
      windows_->fireGathered();
      if (std::exchange(owesFinish_, false)) context_->runtime().windows().requestFlush();
    });
  }

  void flush(FlushReason reason) {
    if (reason == FlushReason::Drain) {
      if (exactlyOnce_ || !context_->runtime().windows().isAboutToStop()) return;
      // Where a window on the clock ends is a matter of chance anyway. Any other is left to the replays.
      windows_->fireGathered();
      if (shape_.inOrder && (shape_.length.isTime || shape_.slide.isTime)) finish();
      return;
    }
    owesFinish_ = round_ == Round::Long;
    if (owesFinish_) return;
    windows_->fireGathered();
    finish();
    hasFinished_ = true;
  }

  void finish() {
    const std::int64_t closed = windows_->finish();
    if (eventClock_) eventClock_->closeUpTo(closed);
  }

  void onLate(const Tuple& input, std::int64_t time) {
    const auto describe = [&] {
      return text::cat("has a late tuple, ", input.toString(), ", which is ",
                       context_->getWatermark().value_or(time) - time,
                       " ms behind the watermark; such tuples are counted, and ",
                       settings_.lateTupleStream.empty() ? "dropped" : "go to its stream for them");
    };
    for (std::int64_t left = windowsProvider_ != nullptr ? windowsProvider_->weightOf(input) : 1; left > 0; --left)
      context_->runtime().windows().noteLate(describe);
    if (!settings_.lateTupleStream.empty())
      next().emit(settings_.lateTupleStream, input, {listOf(input.getValues())});
    next().ack(input);
  }

  void fire(const TupleWindow& window, Anchors anchors) override {
    anchors_ =
        settings_.anchorsOnNewTuples && !anchors.empty() && aggregator_ == nullptr ? window.getNew() : anchors;
    if constexpr (std::is_same_v<Outer, IStatefulBolt>) {
      // What the bolt now writes stems from the window, and not from the input that has made it fire.
      const auto hash = hashOfWindowKey(window.getKey(), settings_.keyFields, context_->getThisSources());
      const InputGroups::Scope underWindow(TaskState::of(*context_).groups, nullptr,
                                           hash ? KeyGroup::hashed(*hash) : KeyGroup());
      this->inner().execute(window);
    } else {
      this->inner().execute(window);
    }
    anchors_ = {};
  }
  void expire(const Tuple& tuple) override { next().ack(tuple); }
  bool isIdle() const override { return eventClock_ && eventClock_->isIdle(); }
  Value keyOf(const Tuple& tuple) const override {
    const Fields& key = settings_.keyFields;
    return key.empty() ? Value() : key.size() == 1 ? tuple.getValueByField(key[0]) : listOf(tuple.select(key));
  }

  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
    return next().send(to, anchors.empty() ? anchors_ : anchors, values);
  }

  WindowSettings settings_;
  BaseAggregatingWindowedBolt* aggregator_;
  WindowsProvider* windowsProvider_;
  Windows::Shape shape_;
  TopologyContext* context_ = nullptr;
  bool exactlyOnce_ = false, keepsAlive_ = false, owesFinish_ = false;
  bool hasFinished_ = false;
  Duration messageTimeout_{};
  std::optional<EventClock> eventClock_;
  std::int64_t closedUpTo_ = INT64_MIN;  // On the clock.
  std::optional<std::int64_t> catchUpTo_;
  std::unique_ptr<Windows> windows_;
  Round round_ = Round::None;
  Anchors anchors_;
};

class StatefulWindowAdapter final : public WindowedBoltAdapter<IStatefulBolt> {
 public:
  using WindowedBoltAdapter::WindowedBoltAdapter;
  Rescaler getRescaler() const override { return stateful().getRescaler(); }
  void initState(KeyValueState& state) override { stateful().initState(state); }
  void prePrepare(std::int64_t txid) override { stateful().prePrepare(txid); }
  void preCommit(std::int64_t txid) override { stateful().preCommit(txid); }
  void preRollback() override {
    stateful().preRollback();
    makeWindows();
  }

 private:
  IStateful& stateful() const { return dynamic_cast<IStateful&>(inner()); }
};

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IWindowedBolt> bolt) {
  if (dynamic_cast<IStateful*>(bolt.get()) == nullptr)
    return std::make_unique<WindowedBoltAdapter<IRichBolt>>(std::move(bolt));
  return adapt(std::unique_ptr<IStatefulBolt>(std::make_unique<StatefulWindowAdapter>(std::move(bolt))));
}

}  // namespace teacup
