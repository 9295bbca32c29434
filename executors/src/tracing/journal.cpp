#include "tracing/journal.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "acking/tree_table.hpp"
#include "tracing/explanations.hpp"
#include "values/value_access.hpp"

namespace teacup {
namespace {

constexpr std::size_t kMostHeldBytes = 64 << 20;

std::size_t bytesHeldBy(const TupleRecord& tuple) {
  std::size_t bytes = ValueAccess::heldBytes(tuple.messageId);
  for (const Value& value : tuple.values) bytes += ValueAccess::heldBytes(value);
  return bytes;
}

}  // namespace

bool keepsExplanations(const TopologyLayout& layout) { return layout.conf().get(keys::kExplain, false).asBool(); }

Journal::~Journal() {
  for (const std::string& warning : anchoringWarnings()) log_.write(LogLevel::Warn, warning);
}

void Journal::append(const TraceEvent& event) {
  ++eventCount_;
  history_.events.push_back(event);
  history_.events.back().number = eventCount_;
  if (history_.events.size() > limit_) history_.events.pop_front();
}

void Journal::move(int task, std::uint64_t tuple, TupleRecord::State from, TupleRecord::State to) {
  TupleRecord* record = history_.find(tuple);
  if (record == nullptr) return;
  const auto found = std::ranges::find_if(record->deliveries,
                                          [&](const auto& one) { return one.task == task && one.state == from; });
  if (found != record->deliveries.end()) found->state = to;
}

std::uint64_t Journal::emitted(TupleRecord tuple, std::uint64_t root, TimePoint now) {
  const std::scoped_lock lock(mutex_);
  ++lastId_;
  tuple.id = lastId_;
  for (const std::uint64_t parent : tuple.parents) {
    if (TupleRecord* record = history_.find(parent); record != nullptr && tuple.anchored) {
      record->children.push_back(tuple.id);
    }
  }
  if (root != 0) history_.pending.emplace(root, tuple.id);
  append({TraceEvent::Kind::Emit, now, tuple.task, tuple.id});
  heldBytes_ += bytesHeldBy(tuple);
  history_.tuples.push_back(std::move(tuple));
  while (history_.tuples.size() > limit_ || (heldBytes_ > kMostHeldBytes && history_.tuples.size() > 1)) {
    heldBytes_ -= bytesHeldBy(history_.tuples.front());
    history_.tuples.pop_front();
  }
  return lastId_;
}

void Journal::note(const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  using State = TupleRecord::State;
  const std::scoped_lock lock(mutex_);
  append(event);
  switch (event.kind) {
    case Kind::Execute:
      move(event.task, event.tuple, State::Queued, State::Received);
      history_.executing[event.task] = event.tuple;
      [[fallthrough]];
    case Kind::Tick: executing_[event.task] = eventCount_; break;
    case Kind::Ack: move(event.task, event.tuple, State::Received, State::Acked); break;
    case Kind::Fail: move(event.task, event.tuple, State::Received, State::Failed); break;
    case Kind::Drop: move(event.task, event.tuple, State::Queued, State::Dropped); break;
    case Kind::Duplicate:
      if (TupleRecord* record = history_.find(event.tuple)) record->deliveries.push_back({event.task});
      break;
    case Kind::Late:
      if (TupleRecord* record = history_.find(event.tuple)) {
        for (TupleRecord::Delivery& delivery : record->deliveries) delivery.isLate |= delivery.task == event.task;
      }
      break;
    case Kind::Death:
      history_.lastTupleBeforeADeath = lastId_;
      std::erase_if(history_.pending, [&](const auto& entry) { return tree::spoutOf(entry.first) == event.task; });
      break;
    default: break;
  }
}

void Journal::finished(int task, TimePoint now) {
  const std::scoped_lock lock(mutex_);
  history_.executing[task] = 0;
  const std::uint64_t later = eventCount_ - executing_[task];
  if (later >= history_.events.size()) return;
  TraceEvent& event = history_.events[history_.events.size() - 1 - later];
  event.duration = now - event.time;
}

void Journal::beginTurn(int task, std::string_view action) {
  const std::scoped_lock lock(mutex_);
  TaskTurn& turn = history_.lastTurn;
  ++turn.number;
  turn.task = task;
  turn.text = action;
  turn.firstEvent = eventCount_ + 1;
}

void Journal::timerSet(int task, TimePoint due) {
  const std::scoped_lock lock(mutex_);
  history_.timers[task].insert(due);
}

void Journal::timerRuns(int task, TimePoint due, TimePoint now) {
  const std::scoped_lock lock(mutex_);
  history_.timers[task].extract(due);
  append({TraceEvent::Kind::Timer, now, task});
}

void Journal::forget(int task) {
  const std::scoped_lock lock(mutex_);
  history_.timers.erase(task);
  history_.executing.erase(task);
}

void Journal::lost(int task, std::uint64_t tuple) {
  const std::scoped_lock lock(mutex_);
  move(task, tuple, TupleRecord::State::Queued, TupleRecord::State::Lost);
}

void Journal::answered(TraceEvent::Kind kind, std::uint64_t root, const Value& messageId, TimePoint now) {
  constexpr std::size_t kTimeoutsKept = 20;
  const std::scoped_lock lock(mutex_);
  const auto pending = history_.pending.extract(root);
  const std::uint64_t tuple = pending ? pending.mapped() : 0;
  append({kind, now, tree::spoutOf(root), tuple});
  if (kind != TraceEvent::Kind::TreeTimedOut) return;
  noteTimeout(tuple);
  timeouts_.push_back(text::cat(describeMessage(history_.layout, tree::spoutOf(root), messageId),
                                " timed out: ", whyPending(history_, tuple)));
  if (timeouts_.size() > kTimeoutsKept) {
    timeouts_.pop_front();
  } else {
    log_.write(LogLevel::Warn, timeouts_.back());
  }
}

void Journal::noteTimeout(std::uint64_t root) {
  for (const TupleRecord* member : descendantsOf(history_, root, SIZE_MAX)) {
    for (TupleRecord::Delivery& delivery : history_.find(member->id)->deliveries) {
      if (!delivery.atTimeout) delivery.atTimeout = delivery.state;
    }
  }
}

void Journal::noteAnchoring(int task, bool anchored) {
  const std::scoped_lock lock(mutex_);
  everAnchors_[history_.layout.componentOf(task).id] |= anchored;
}

void Journal::warn(int task, std::string_view kind, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  WarnOnce& warned = warnedByComponent_[history_.layout.componentOf(task).id];
  if (!warned.isFirst(kind)) return;
  warnings_.push_back(text::cat(history_.layout.label(task), " ", message));
  log_.write(LogLevel::Warn, warnings_.back());
}

std::vector<std::string> Journal::anchoringWarnings() const {
  std::vector<std::string> found;
  for (const auto& [component, anchors] : everAnchors_) {
    if (anchors) continue;
    found.push_back(text::cat("bolt ", text::quote(component),
                              " never anchors what it emits, so a failure downstream of it is not replayed"));
  }
  return found;
}

std::vector<std::string> Journal::warnings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> all = anchoringWarnings();
  all.insert(all.begin(), warnings_.begin(), warnings_.end());
  return all;
}

std::vector<std::string> Journal::timeouts() const {
  const std::scoped_lock lock(mutex_);
  return {timeouts_.begin(), timeouts_.end()};
}

}  // namespace teacup
