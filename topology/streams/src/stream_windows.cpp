#include "stream_windows.hpp"

#include <teacup/text.hpp>

namespace teacup::streams::detail {

StreamWindows::Time StreamWindows::timeOf(const BoltPlan& plan) {
  if (plan.kind == BoltPlan::Kind::ResultsOfWindows) return Time::Upstream;
  if (plan.window.kind == WindowSpec::Kind::Count) return Time::Count;
  return plan.window.onEventTime ? Time::Events : Time::Clock;
}

StreamWindows::StreamWindows(const BoltPlan& plan, const WindowStore::Tools& tools, std::function<void()> onAdvance)
    : tools_(tools),
      panes_{plan.window.length, plan.window.slide},
      time_(timeOf(plan)),
      onAdvance_(std::move(onAdvance)) {
  if (time_ == Time::Upstream) {
    store_ = paneStore(tools, {1, 1}, true);
  } else if (plan.window.kind == WindowSpec::Kind::Session) {
    store_ = sessionStore(tools, plan.window.length);
  } else {
    store_ = paneStore(tools, panes_, false);
  }
  if (time_ == Time::Count) store_->closedUpTo = 0;
  constexpr std::array kTimes = {"event time", "clock", "count", "results"};
  shape_ = Value::list({kTimes.at(static_cast<std::size_t>(time_)), panes_.length,
                        plan.window.kind == WindowSpec::Kind::Session ? Value("sessions") : Value(panes_.slide)});
}

void StreamWindows::add(const Tuple& tuple, std::int64_t time) {
  if (time_ == Time::Events || time_ == Time::Upstream) {
    store_->add(tuple, tuple.getLong(kFirstTime), tuple.getLong(kLastTime));
    return;
  }
  time = time_ == Time::Count ? store_->closedUpTo + 1 : std::max(time, store_->closedUpTo + 1);
  store_->advanceTo(time - 1);
  store_->add(tuple, time, time);
  if (time_ == Time::Count) store_->advanceTo(time);
  tools_.stages.flushIfDue();
}

void StreamWindows::advanceTo(std::int64_t time) {
  store_->advanceTo(time);
  tools_.stages.flush();
  onAdvance_();
}

void StreamWindows::fireGathered() {
  store_->fireGathered();
  tools_.stages.flush();
}

std::int64_t StreamWindows::finish() {
  const std::int64_t before = store_->closedUpTo;
  if (time_ == Time::Count) {
    // The window that is being filled fires, if anything is new in it.
    store_->advanceTo(panes_.windowEnd(before));
    store_->discard();
  } else if (const std::optional<std::int64_t> end = store_->lastEnd()) {
    store_->advanceTo(*end);
  }
  if (time_ == Time::Clock) store_->closedUpTo = before;
  tools_.stages.flush();
  return store_->closedUpTo;
}

void StreamWindows::restore(KeyValueState& state, std::vector<HeldTuple> /*tuples*/) {
  const Value stored = state.get(kShapeKey, shape_);
  if (stored != shape_) {
    throw Error(text::cat("its stored windows are ", stored.toString(),
                          " by time, length and slide, but it now has ", shape_.toString(),
                          ": keep the window, or discard them with `teacup state drop`"));
  }
  if (!state.contains(kShapeKey)) state.put(kShapeKey, shape_);
  store_->state = &state;
  store_->closedUpTo = state.get(kClosedKey, store_->closedUpTo).asLong();
  std::map<Value, Value> entries;  // A map gives an order that is the same in every build.
  state.forEach([&](const Value& key, const Value& value) {
    if (key.is(Value::Type::List)) entries.emplace(key, value);
  });
  for (const auto& entry : entries) {
    const ValueList& id = entry.first.asList();
    const ValueList& saved = entry.second.asList();
    requireSameKey(tools_.accumulators, id.at(2));
    const std::int64_t firedUpTo = saved.size() > 2 ? saved[2].asLong() : INT64_MIN;
    store_->restore({id[0].asString(), id[2], saved.at(0).asLong(), id[1].asLong(),
                     tools_.accumulators.load(saved.at(1)), firedUpTo});
  }
}

void StreamWindows::save() {
  store_->save();
  if (store_->state->get(kClosedKey) != Value(closedUpTo())) store_->state->put(kClosedKey, closedUpTo());
}

}  // namespace teacup::streams::detail
