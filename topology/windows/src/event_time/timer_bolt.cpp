#include <teacup/state/timer_bolt.hpp>
#include <teacup/text.hpp>

#include "event_time/event_clock.hpp"
#include "event_time/marks.hpp"
#include "graph/wiring.hpp"
#include "services/window_service.hpp"
#include "state/guarantee.hpp"
#include "state/rescaling.hpp"
#include "state/task_state.hpp"
#include "windows/marks.hpp"

namespace teacup {
namespace {

/// A timer is stored under [whether it is on event time, its time, its key].
Value keyOfTimer(const StoredEntry& entry) { return entry.key.asList().at(2); }

// A bolt that deals its tasks' own entries out has said that it can do with any task's own timers too.
void rescaleTimers(Rescaling& table, bool hasRescaler) {
  std::vector<Value> clocks;
  for (Rescaling::Entries& entries : table.before) {
    const auto clock = std::ranges::find(entries, Value(EventClock::kStoredKey), &StoredEntry::key);
    if (clock == entries.end()) continue;
    clocks.push_back(clock->value);
    entries.erase(clock);
  }
  const IStateful::Rescaler keepWithTasks = [](const std::vector<StateEntries>& before, int tasks) {
    std::vector<StateEntries> after(static_cast<std::size_t>(tasks));
    for (std::size_t i = 0; i < before.size(); ++i)
      after[i % after.size()].insert(before[i].begin(), before[i].end());
    return after;
  };
  followGroups(table, hasRescaler ? keepWithTasks : nullptr, keyOfTimer);
  if (!clocks.empty()) table.sendToAll(EventClock::kStoredKey, EventClock::merge(clocks));
}

class TimerBoltAdapter final : public Adapter<IStatefulBolt, BaseTimerBolt>, private KeyedTimers {
 public:
  explicit TimerBoltAdapter(std::unique_ptr<BaseTimerBolt> bolt) : Adapter(std::move(bolt)) {
    const std::optional<BaseTimerBolt::EventTime> time = inner().getEventTime();
    if (!time) return;
    TimeField field{time->field, time->format};
    field.plausibleJump += time->lag.count();
    // A timer that has fired cannot be taken back.
    eventTime_ = {.time = {field, time->watermarkInterval, time->lag}, .trust = EventClock::Trust::WhenIdle};
    eventTime_->check();
  }
  ~TimerBoltAdapter() override { destroyInner(); }

  ComponentTraits traits() const override {
    const auto rescale = [hasRescaler = getRescaler() != nullptr](Rescaling& table) {
      rescaleTimers(table, hasRescaler);
    };
    ComponentTraits traits{
        .marks = {marks::KeepsRuntimeState{.content = {"timers", rescale}}, marks::HasKeyedTimers()}};
    if (eventTime_) {
      traits.marks.emplace_back(eventTime_->time);
      traits.passes.push_back(&kWatermarkWiring);
    }
    return traits;
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    context_ = &context;
    state_ = &TaskState::opened(conf, context);
    context.runtime().windows().emitsInBursts();
    if (eventTime_) {
      eventClock_.emplace(*eventTime_, conf, context);
      eventClock_->onAdvance = [this] { firePassedEvents(); };
      if (usesBarriers(conf)) eventClock_->keepIn(*state_);
    }
    state_->afterReload.emplace_back([this](std::int64_t) { load(); });
    load();
    context.runtime().inspection().showTable("Timers", {"Key", "Time", "Waits for"},
                                             [this](detail::PageOfRows& page) { listTimers(page); });
    const bool firesAtEnd = !keys::setting(conf, keys::kKeepOpenWindows).asBool();
    context.onFlush([this, firesAtEnd](FlushReason reason) {
      // Not those that these set beyond the last, or a timer that sets the next would never let the input end.
      if (reason == FlushReason::EndOfInput && firesAtEnd && !onEventTime_.empty())
        fire(Domain::EventTime, onEventTime_.rbegin()->first);
    });
    inner().prepare(conf, context, out);
    inner().initTimers(*this);
  }
  void execute(const Tuple& input) override {
    if (isMarker(input)) {
      eventClock_->onSystemTuple(input);
      return;
    }
    if (eventClock_ && !input.isSystem()) eventClock_->admit(input);
    inner().execute(input);
    if (eventClock_) firePassedEvents();
  }
  void cleanup() override { inner().cleanup(); }
  Rescaler getRescaler() const override { return inner().getRescaler(); }
  void initState(KeyValueState& state) override { inner().initState(state); }
  void prePrepare(std::int64_t txid) override { inner().prePrepare(txid); }
  void preCommit(std::int64_t txid) override { inner().preCommit(txid); }
  void preRollback() override { inner().preRollback(); }

 private:
  using Domain = KeyedTimer::Domain;
  using Queue = std::set<std::pair<std::int64_t, Value>>;

  static Value entryOf(const KeyedTimer& timer) {
    return Value::list({timer.domain == Domain::EventTime, timer.time, timer.key});
  }
  Queue& queueOf(Domain domain) { return domain == Domain::Clock ? onClock_ : onEventTime_; }

  void set(const KeyedTimer& timer) override {
    if (timer.domain == Domain::EventTime && !eventClock_) throw Error("a timer on event time needs getEventTime");
    requireOwn(timer);
    state_->own.put(entryOf(timer), {});
    queueOf(timer.domain).emplace(timer.time, timer.key);
    arm();
  }
  void requireOwn(const KeyedTimer& timer) const {
    const int tasksBeforeGuess = state_->loaded().runtimeTasksBeforeGuess;
    if (tasksBeforeGuess != 0) state_->groups.requireOwn(timer.key, tasksBeforeGuess);
  }
  void cancel(const KeyedTimer& timer) override {
    requireOwn(timer);
    if (queueOf(timer.domain).erase({timer.time, timer.key}) != 0) state_->own.remove(entryOf(timer));
  }

  void load() {
    onClock_.clear();
    onEventTime_.clear();
    state_->own.forEach([this](const Value& entry, const Value&) {
      if (!entry.is(Value::Type::List)) return;
      const ValueList& parts = entry.asList();
      (parts[0].asBool() ? onEventTime_ : onClock_).emplace(parts[1].asLong(), parts[2]);
    });
    if (!onEventTime_.empty()) context_->runtime().windows().requestFlush();  // The input may be over already.
    arm();
  }

  // A look is never more than a day off, so that no time overflows the clock.
  void arm() {
    constexpr std::int64_t kDay = 86'400'000;
    if (onClock_.empty() || (!looks_.empty() && *looks_.begin() <= onClock_.begin()->first)) return;
    const std::int64_t now = clockMilliseconds(*context_),
                       due = std::clamp(onClock_.begin()->first, now, now + kDay);
    if (!looks_.insert(due).second) return;
    context_->schedule(TimePoint(std::chrono::milliseconds(due)) - context_->now(), [this, due] {
      fire(Domain::Clock, clockMilliseconds(*context_));
      looks_.erase(due);
      arm();
    });
  }

  void firePassedEvents() { fire(Domain::EventTime, eventClock_->closure().closedUpTo); }
  void fire(Domain domain, std::int64_t upTo) {
    for (const Queue& queue = queueOf(domain);
         !queue.empty() && queue.begin()->first <= upTo && !context_->isStopping();) {
      const KeyedTimer timer{domain, queue.begin()->first, queue.begin()->second};
      const InputGroups::Scope underTimer(state_->groups, nullptr, state_->own.groupOf(entryOf(timer)));
      cancel(timer);
      noteFiring(timer);
      inner().onTimer(timer);
    }
  }

  void noteFiring(const KeyedTimer& timer) const {
    detail::InspectionService& inspection = context_->runtime().inspection();
    if (!inspection.isExplained()) return;
    inspection.note(detail::InspectionService::Happening::Timer,
                    text::cat("fires the timer of ", timer.key.toString(80), " for ", timer.time,
                              timer.domain == Domain::Clock ? " on the clock" : " in event time"));
  }

  void listTimers(detail::PageOfRows& page) const {
    for (const Queue* queue : {&onEventTime_, &onClock_}) {
      for (const auto& timer : *queue) {
        const bool goesOn = page.add([&] {
          return ValueList{timer.second, timer.first, queue == &onClock_ ? "the clock" : "the watermark"};
        });
        if (!goesOn) return;
      }
    }
  }

  TopologyContext* context_ = nullptr;
  TaskState* state_ = nullptr;
  std::optional<EventClock::Settings> eventTime_;
  std::optional<EventClock> eventClock_;
  Queue onClock_, onEventTime_;
  std::set<std::int64_t> looks_;
};

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<BaseTimerBolt> bolt) {
  return adapt(std::unique_ptr<IStatefulBolt>(std::make_unique<TimerBoltAdapter>(std::move(bolt))));
}

}  // namespace teacup
