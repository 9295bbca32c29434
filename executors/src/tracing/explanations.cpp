#include "tracing/explanations.hpp"

#include <teacup/text.hpp>

#include "acking/tree_table.hpp"

namespace teacup {
namespace {

constexpr std::string_view kForgotten = "a tuple that is older than teacup.explain.limit";

std::string valuesOf(const TupleRecord& tuple) {
  const auto isList = [](const Value& value) { return value.is(Value::Type::List); };
  const bool isMarker = isSystemId(tuple.stream) && std::ranges::any_of(tuple.values, isList);
  const std::string values = isMarker ? "a marker" : tuple.values.toString(120);
  return tuple.stream == kDefaultStream ? values : text::cat(values, " on stream ", text::quote(tuple.stream));
}

std::string withSource(const TupleRecord* tuple) {
  return tuple == nullptr ? std::string(kForgotten)
                          : text::cat(valuesOf(*tuple), " from ", text::quote(tuple->component));
}

std::string describeHolding(const History& history, int task, std::uint64_t tuple, const std::string& what) {
  if (const auto found = history.executing.find(task); found != history.executing.end() && found->second == tuple) {
    return " is still executing " + what;
  }
  const ComponentTraits& traits = history.layout.componentOf(task).spec->traits;
  if (!traits.holdsInputs.empty()) return text::cat(" holds ", what, " ", traits.holdsInputs);
  return text::cat(" received ", what, " and never acked it");
}

std::string describeDelivery(const History& history, const TupleRecord& tuple,
                             const TupleRecord::Delivery& delivery) {
  const std::string task = history.layout.label(delivery.task);
  const std::string what = withSource(&tuple);
  switch (delivery.state) {
    case TupleRecord::State::Queued: return text::cat(what, " is still queued for ", task);
    case TupleRecord::State::Received:
      return text::cat(task, describeHolding(history, delivery.task, tuple.id, what));
    case TupleRecord::State::Failed: return text::cat(task, " failed ", what);
    case TupleRecord::State::Dropped: return text::cat(what, " was dropped on its way to ", task);
    case TupleRecord::State::Lost: return text::cat(what, " was lost while ", task, " was down");
    case TupleRecord::State::Acked: break;
  }
  return "";
}

std::string describeEvent(const History& history, const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  const std::string task = history.layout.label(event.task);
  const TupleRecord* tuple = history.find(event.tuple);
  const std::string message =
      tuple == nullptr ? std::string(kForgotten) : "message " + tuple->messageId.toString(80);
  switch (event.kind) {
    case Kind::Emit: {
      if (tuple == nullptr) return text::cat(task, " emits ", kForgotten);
      std::vector<std::string> receivers;
      receivers.reserve(tuple->deliveries.size());
      for (const auto& delivery : tuple->deliveries) receivers.push_back(std::to_string(delivery.task));
      return text::cat(task, " emits ", valuesOf(*tuple), tuple->messageId.isNull() ? "" : " as " + message,
                       " to tasks ", text::list(receivers));
    }
    case Kind::Execute: return text::cat(task, " executes ", withSource(tuple));
    case Kind::Tick: return task + " executes a tick";
    case Kind::Ack: return text::cat(task, " acks ", withSource(tuple));
    case Kind::Fail: return text::cat(task, " fails ", withSource(tuple));
    case Kind::TreeAcked: return text::cat(task, " gets the ack of ", message);
    case Kind::TreeFailed: return text::cat(task, " gets the fail of ", message);
    case Kind::TreeTimedOut: return text::cat(task, " gets the timeout of ", message);
    case Kind::Drop: return text::cat("fault: ", withSource(tuple), " is dropped on its way to ", task);
    case Kind::Delay: return text::cat("fault: ", withSource(tuple), " is delayed on its way to ", task);
    case Kind::Duplicate: return text::cat("fault: ", withSource(tuple), " is duplicated on its way to ", task);
    case Kind::Death: return task + " dies";
    case Kind::Timer: return text::cat(task, " ", event.text.empty() ? "runs a timer" : event.text);
    case Kind::Error: return text::cat(task, " has an error: ", event.text);
    case Kind::StateChange:
    case Kind::Firing:
    case Kind::Watermark: return text::cat(task, " ", event.text);
    case Kind::Late: return text::cat(task, " finds that ", withSource(tuple), " is late");
    case Kind::Checkpoint: return event.text;
    case Kind::Rollback: return "rollback: " + event.text;
  }
  return "";
}

bool isAboutRuntimeTuple(const History& history, const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  if (event.kind == Kind::Drop || event.kind == Kind::Delay || event.kind == Kind::Duplicate) return false;
  if (event.tuple == 0) return false;
  const TupleRecord* tuple = history.find(event.tuple);
  return tuple != nullptr ? isSystemId(tuple->stream) : isSystemId(history.layout.componentOf(event.task).id);
}

}  // namespace

std::vector<const TupleRecord*> descendantsOf(const History& history, std::uint64_t start, std::size_t limit) {
  std::vector<const TupleRecord*> found;
  std::set<std::uint64_t> waiting{start};
  while (!waiting.empty() && found.size() < limit) {
    const TupleRecord* tuple = history.find(*waiting.begin());
    waiting.erase(waiting.begin());
    if (tuple == nullptr) continue;
    found.push_back(tuple);
    waiting.insert(tuple->children.begin(), tuple->children.end());
  }
  return found;
}

std::string describeMessage(const TopologyLayout& layout, int task, const Value& messageId) {
  return text::cat("message ", messageId.toString(80), " of spout ", text::quote(layout.componentOf(task).id));
}

std::string whyPending(const History& history, std::uint64_t tuple) {
  constexpr std::size_t kShown = 3;
  if (history.find(tuple) == nullptr) return text::cat("it began with ", kForgotten);
  std::vector<std::string> reasons;
  std::size_t open = 0;
  for (const TupleRecord* member : descendantsOf(history, tuple, SIZE_MAX)) {
    for (const auto& delivery : member->deliveries) {
      if (delivery.state == TupleRecord::State::Acked) continue;
      ++open;
      if (open <= kShown) reasons.push_back(describeDelivery(history, *member, delivery));
    }
  }
  if (open > kShown) reasons.push_back(text::cat("and ", open - kShown, " more"));
  if (open > 0) return text::join(reasons, "; ");
  return text::cat("every tuple was acked, and the acks are on their way",
                   history.lastTupleBeforeADeath >= tuple ? " or were lost with a worker" : "");
}

std::string lineageOf(const History& history, std::uint64_t tuple) {
  constexpr std::size_t kDeepestIndent = 40;
  std::string lines;
  std::set<std::uint64_t> seen;
  std::vector<std::pair<std::uint64_t, std::size_t>> stack{{tuple, 0}};
  while (!stack.empty()) {
    const auto [id, depth] = stack.back();
    stack.pop_back();
    lines += std::string(2 * std::min(depth, kDeepestIndent), ' ') + (depth > 0 ? "from " : "");
    const TupleRecord* record = history.find(id);
    if (record == nullptr) {
      lines += text::cat(kForgotten, "\n");
      continue;
    }
    lines += text::cat(valuesOf(*record), ", emitted by ", history.layout.label(record->task));
    if (!record->messageId.isNull()) lines += " as message " + record->messageId.toString(80);
    if (!record->anchored && !record->parents.empty()) lines += " without an anchor";
    const bool first = seen.insert(id).second;
    lines += first ? "\n" : " (as above)\n";
    for (auto parent = record->parents.rbegin(); first && parent != record->parents.rend(); ++parent) {
      stack.emplace_back(*parent, depth + 1);
    }
  }
  return lines;
}

std::vector<TupleRecord> treeAround(const History& history, std::uint64_t tuple, std::size_t limit) {
  const TupleRecord* at = history.find(tuple);
  while (at != nullptr && at->anchored) {
    at = history.find(at->parents.front());
    if (at != nullptr) tuple = at->id;
  }
  std::vector<TupleRecord> members;
  for (const TupleRecord* member : descendantsOf(history, tuple, limit)) members.push_back(*member);
  return members;
}

std::vector<PendingTree> pendingTreesOf(const History& history, std::size_t limit) {
  std::vector<PendingTree> trees;
  for (const auto& [root, tuple] : history.pending) {
    if (trees.size() == limit) break;
    const TupleRecord* record = history.find(tuple);
    trees.push_back(
        {tree::spoutOf(root), record == nullptr ? Value() : record->messageId, tuple, whyPending(history, tuple)});
  }
  return trees;
}

std::vector<TraceEvent> findEventsIn(const History& history, const EventQuery& query) {
  std::vector<TraceEvent> events;
  for (auto at = history.events.rbegin(); at != history.events.rend() && events.size() < query.most; ++at) {
    if (at->number >= query.before || (!query.kinds.empty() && std::ranges::count(query.kinds, at->kind) == 0)) {
      continue;
    }
    if (!query.withRuntimeTuples && isAboutRuntimeTuple(history, *at)) continue;
    std::string sentence = describeEvent(history, *at);
    if (sentence.find(query.containing) == std::string::npos) continue;
    events.push_back(*at);
    events.back().text = std::move(sentence);
  }
  std::ranges::reverse(events);
  return events;
}

std::vector<std::string> pendingTimersOf(const History& history, TimePoint now) {
  std::vector<std::string> sentences;
  for (const auto& [task, timers] : history.timers) {
    if (timers.empty()) continue;
    sentences.push_back(text::cat(history.layout.label(task), " has ", text::count(timers.size(), "timer"),
                                  " pending, ", timers.size() > 1 ? "the first " : "", "due in ",
                                  std::max(Duration(), *timers.begin() - now) / std::chrono::milliseconds(1),
                                  " ms"));
  }
  return sentences;
}

}  // namespace teacup
