#include "tracing/observer.hpp"

#include <teacup/text.hpp>

#include "values/rows_of_run.hpp"

namespace teacup {
namespace {

void addTraceIds(const Tuple& input, std::vector<std::uint64_t>& ids) {
  for (std::size_t row = 0; row < input.data().rows; ++row) ids.push_back(traceIdOfRow(input, row));
}

}  // namespace

std::string describeLateAnchor(const Tuple& anchor) {
  return text::cat("anchors to ", anchor.toString(), ", which it has already acked or failed: emit before the ack");
}

void Observer::start(bool debug) {
  debug_ = debug && log_ != nullptr;
  active_ = debug_ || journal_ != nullptr;
}

void Observer::addHook(std::unique_ptr<ITaskHook> hook) {
  hooks_.push_back(std::move(hook));
  active_ = true;
}

void Observer::cleanUpHooks() {
  for (const auto& hook : hooks_) hook->cleanup();
}

void Observer::forget(bool died) {
  input_ = nullptr;
  hooks_.clear();
  if (journal_ == nullptr) return;
  journal_->forget(task_);
  if (died) journal_->note({TraceEvent::Kind::Death, clock_.now(), task_});
}

void Observer::debug(const std::string& what) const {
  log_->force(LogLevel::Debug, text::cat(layout_.label(task_), " ", what));
}

void Observer::findParents(TupleRecord& tuple, Anchors anchors) {
  for (const Tuple& anchor : anchors) {
    if (anchor.isAnswered() && anchor.isTracked()) {
      journal_->warn(task_, "late anchor", describeLateAnchor(anchor));
    } else if (anchor.data().id != 0) {
      addTraceIds(anchor, tuple.parents);
    }
  }
  tuple.anchored = !tuple.parents.empty();
  if (input_ == nullptr || input_->data().id == 0) return;
  // What a window emits when a marker comes does not stem from that marker.
  if (input_->isSystem() && !isSystemId(tuple.stream)) return;
  if (!tuple.anchored) addTraceIds(*input_, tuple.parents);
  if (input_->isTracked() && !input_->isSystem() && !tuple.deliveries.empty() && !isSystemId(tuple.stream)) {
    journal_->noteAnchoring(task_, !anchors.empty());
  }
}

std::uint64_t Observer::emitted(const Route& route, ValuesView values, Anchors anchors, const Value& messageId,
                                std::uint64_t root) {
  const detail::StreamOrigin& origin = route.stream.origin;
  std::uint64_t id = 0;
  std::uint64_t parent = 0;
  if (journal_ != nullptr) {
    TupleRecord tuple{0, task_, origin.component, origin.stream, Values(values), messageId};
    for (const int task : route.tasks) tuple.deliveries.push_back({task});
    findParents(tuple, anchors);
    if (!tuple.parents.empty()) parent = tuple.parents.front();
    id = journal_->emitted(std::move(tuple), root, clock_.now());
  }
  if (debug_) {
    debug(text::cat("emits ", values.toString(500), " on stream ", text::quote(origin.stream), " to tasks ",
                    listOf(route.tasks).toString(200)));
  }
  for (const auto& hook : hooks_) hook->emit({task_, origin.stream, values, route.tasks, id, parent});
  return id;
}

void Observer::executing(const Tuple& input) {
  input_ = &input;
  inputSince_ = clock_.now();
  if (journal_ == nullptr) return;
  const TraceEvent::Kind kind = input.isTick() ? TraceEvent::Kind::Tick : TraceEvent::Kind::Execute;
  for (std::size_t row = 0; row < input.data().rows; ++row) {
    journal_->note({kind, inputSince_, task_, traceIdOfRow(input, row)});
  }
}

void Observer::executed(const Tuple& input) {
  input_ = nullptr;
  const TimePoint now = clock_.now();
  if (journal_ != nullptr) journal_->finished(task_, now);
  if (hooks_.empty()) return;
  const std::size_t rows = input.data().rows;
  const Duration share = (now - inputSince_) / static_cast<std::int64_t>(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const Tuple tuple = tupleOfRow(input, row);
    for (const auto& hook : hooks_) hook->boltExecute(tuple, share);
  }
}

void Observer::answeredAgain(const Tuple& input, bool ack) {
  if (journal_ == nullptr || input.isTick()) return;
  const std::string verb = ack ? "acks " : "fails ";
  const bool wasAck = input.data().answer == detail::TupleData::Answer::Acked;
  std::string mistake = " twice";
  if (wasAck != ack) mistake = wasAck ? " after acking it" : " after failing it";
  journal_->warn(task_, verb + mistake,
                 text::cat(verb, input.toString(), mistake, "; only the first answer counts"));
}

void Observer::answered(const Tuple& input, bool ack) {
  for (std::size_t row = 0; row < input.data().rows; ++row) answeredOne(tupleOfRow(input, row), ack);
}

void Observer::answeredOne(const Tuple& input, bool ack) {
  if (journal_ != nullptr && input.isTracked()) {
    journal_->note({ack ? TraceEvent::Kind::Ack : TraceEvent::Kind::Fail, clock_.now(), task_, input.data().id});
  }
  if (debug_) debug((ack ? "acks " : "fails ") + input.toString());
  for (const auto& hook : hooks_) {
    if (ack) {
      hook->boltAck(input);
    } else {
      hook->boltFail(input);
    }
  }
}

void Observer::treeAnswered(TraceEvent::Kind kind, std::uint64_t root, const Value& messageId) {
  const bool acked = kind == TraceEvent::Kind::TreeAcked;
  if (journal_ != nullptr) journal_->answered(kind, root, messageId, clock_.now());
  if (debug_) debug(text::cat("gets the ", acked ? "ack" : "fail", " of message ", messageId.toString(200)));
  for (const auto& hook : hooks_) {
    if (acked) {
      hook->spoutAck(messageId);
    } else {
      hook->spoutFail(messageId);
    }
  }
}

void Observer::note(TraceEvent::Kind kind, std::string sentence, std::uint64_t tuple) {
  if (journal_ == nullptr) return;
  journal_->note({.kind = kind, .time = clock_.now(), .task = task_, .tuple = tuple, .text = std::move(sentence)});
}

void Observer::error(std::string_view message) {
  if (journal_ != nullptr) {
    journal_->note({.kind = TraceEvent::Kind::Error,
                    .time = clock_.now(),
                    .task = task_,
                    .text = text::shorten(std::string(message), 300)});
  }
  for (const auto& hook : hooks_) hook->error(message);
}

}  // namespace teacup
