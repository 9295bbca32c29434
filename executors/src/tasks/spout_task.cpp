#include "executors/src/tasks/spout_task.hpp"

#include <teacup/config/keys.hpp>

namespace teacup {

SpoutTask::SpoutTask(Environment& environment, int id) : ComponentTask(environment, id), pending_(id) {
  ++environment.unfinishedSpouts;
}

void SpoutTask::open(const TaskCode& code, bool active) {
  const Config& conf = *code.conf;
  const bool timesOut = keys::setting(conf, keys::kEnableTimeouts).asBool();
  pending_.restart(
      timesOut ? std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong()) : Duration::max(),
      pacing_.batchAge);
  maxPending_ = static_cast<std::size_t>(conf.get(keys::kMaxSpoutPending, INT64_MAX).asLong());
  pollInterval_ = std::chrono::milliseconds(keys::setting(conf, keys::kSpoutWait).asLong());
  pollAt_ = {};
  spout_ = instantiate<IRichSpout>(code);
  onActive(active);
}

void SpoutTask::onActive(bool active) {
  if (active && !opened_) {
    spout_->open(context_.conf(), context_, *this);
    opened_ = true;
  }
  if (std::exchange(active_, active) == active) return;
  active ? spout_->activate() : spout_->deactivate();
}

void SpoutTask::closeInstance() {
  if (!opened_) return;
  guarded([this] { onActive(false); });
  spout_->close();
}

void SpoutTask::reset(bool died) {
  ComponentTask::reset(died);
  spout_ = nullptr;
  opened_ = active_ = false;
  setFinished(false);
  pending_.restart({}, {});
  report_.pending.set(0);
  complete_.clear();
  completing_.clear();
  timedRoot_ = 0;
}

void SpoutTask::setFinished(bool finished) {
  if (std::exchange(finished_, finished) == finished) return;
  report_.finished = finished;
  if (finished) ++environment_.endings;
  environment_.unfinishedSpouts += finished ? -1 : 1;
}

void SpoutTask::onClock() {
  pending_.stamp(now_);
  report_.pending.set(pending_.size());
}

unsigned SpoutTask::possibleWork() {
  const bool isBackedUp = backedUp();
  if (context_.takeWake()) pollAt_ = {};
  // An answer that has arrived comes before a timeout.
  const unsigned answers = !complete_.empty() || hasInput()  ? Input
                           : pending_.nextDeadline() <= now_ ? Timeouts
                                                             : 0U;
  return commonWork(isBackedUp) | answers | (mayEmit() && !isBackedUp && pollAt_ <= now_ ? Poll : 0U);
}

TimePoint SpoutTask::nextDeadline() {
  const TimePoint nextPoll = mayEmit() && !outbox_.metFullGate() ? pollAt_ : kNever;
  return std::min({context_.nextTimer(), pending_.nextDeadline(), nextPoll});
}

void SpoutTask::perform(Work work, std::uint32_t calls) {
  if (work == Poll) {
    if (environment_.faults.empty() || !crashes()) poll(calls);
  } else if (work == Input) {
    readAnswers(calls);
  } else if (work == Timeouts) {
    if (const auto root = pending_.nextExpired(now_)) answer(*root, TraceEvent::Kind::TreeTimedOut);
  } else {
    if (pollAt_ == kNever) pollAt_ = {};
    performCommon(work);
  }
}

void SpoutTask::poll(std::uint32_t calls) {
  pollAt_ = {};
  do {
    emitted_ = false;
    spout_->nextTuple();
    if (pollAt_ == kNever) return;
    if (!emitted_) return idle();
    idleSince_ = kNever;
  } while (--calls != 0 && mayEmit() && !mustPause());
}

void SpoutTask::idle() {
  const TimePoint now = scheduler().now();
  idleSince_ = std::min(idleSince_, now);
  pollAt_ = after(now, std::max(pollInterval_, std::min((now - idleSince_) / 16, pacing_.longestIdlePoll)));
}

void SpoutTask::readAnswers(std::uint32_t batches) {
  completing_.swap(complete_);
  for (const std::uint64_t root : completing_) answer(root, TraceEvent::Kind::TreeAcked);
  completing_.clear();
  for (; batches > 0 && hasInput(); --batches) {
    Batch& batch = mailbox_.read(*strand_);
    const std::uint64_t* end = batch.words() + batch.size;
    for (const std::uint64_t* at = mailbox_.cursor(); at != end; at += AckMessage::kWords) {
      __builtin_prefetch(ahead(at, end));
      const AckMessage message = AckMessage::read(at);
      if (message.kind == AckMessage::Kind::ResetTimeout) {
        pending_.resetTimeout(message.root, now_);
      } else {
        answer(message.root,
               message.kind == AckMessage::Kind::Ack ? TraceEvent::Kind::TreeAcked : TraceEvent::Kind::TreeFailed);
      }
      if (needsAttention()) return mailbox_.advanceTo(at + AckMessage::kWords);
    }
    mailbox_.advanceTo(end);
  }
}

void SpoutTask::answer(std::uint64_t root, TraceEvent::Kind kind) {
  const std::optional<Value> messageId = pending_.take(root);
  if (!messageId) return;
  const bool acked = kind == TraceEvent::Kind::TreeAcked;
  if (root == timedRoot_) {
    timedRoot_ = 0;
    report_.latencyNanos.add(acked ? static_cast<std::uint64_t>((now_ - timedSince_).count()) : 0);
    report_.latencySamples.add(acked ? 1 : 0);
  }
  if (observer_.active()) observer_.treeAnswered(kind, root, *messageId);
  pollAt_ = {};
  (acked ? report_.acked : report_.failed).add(1);
  if (acked) return spout_->ack(*messageId);
  setFinished(false);
  spout_->fail(*messageId);
}

TaskIds SpoutTask::send(const Destination& to, ValuesView values, const Value& messageId) {
  const int* chosen = quickReceiver(to, values);
  if (chosen == nullptr || !messageId.isNull() || finished_ || !writeQuickly(*chosen, {}, values))
    return sendSlowly(to, values, messageId, chosen);
  emitted_ = true;
  return {{chosen, 1}};
}

// `chosen` is the receiver, if the quick route has already been taken.
TaskIds SpoutTask::sendSlowly(const Destination& to, ValuesView values, const Value& messageId, const int* chosen) {
  if (!enter()) {
    return door_.emit(to, values, [&](const Route& route) -> SideDoor::Call {
      return [this, stream = &route.stream, tasks = std::vector(route.tasks.begin(), route.tasks.end()),
              copy = Values(values), messageId] {
        emitRouted({*stream, tasks}, copy, messageId);
        report_.emitted.add(1);
      };
    });
  }
  const Route route = chosen != nullptr ? Route{router_->quickStream(), {chosen, 1}} : router_->route(to, values);
  emitRouted(route, values, messageId);
  afterEmit(route.stream);
  return route.tasks;
}

void SpoutTask::emitRouted(const Route& route, ValuesView values, const Value& messageId) {
  checkCrossing(route, values);
  emitted_ = true;
  if (finished_ && !route.stream.origin.system) ++environment_.endings;
  const std::uint64_t root = messageId.isNull() ? 0 : pending_.add(messageId);
  const bool tracked = root != 0 && acks_.hasAckers();
  const std::uint64_t traceId = observer_.active() ? observer_.emitted(route, values, {}, messageId, root) : 0;
  detail::TreeEdge edge{root, 0};
  std::uint64_t allEdges = 0;
  deliver(route, traceId, values, [&]() -> record::Trees {
    if (!tracked) return {};
    allEdges ^= edge.id = edgeIds_.next();
    return {&edge, 1};
  });
  if (tracked) {
    acks_.toAcker({AckMessage::Kind::Init, root, allEdges});
    if (root % tree::kPageSize == 0) acks_.toAcker({AckMessage::Kind::Floor, root, pending_.floor()});
    if (timedRoot_ == 0) {
      timedRoot_ = root;
      timedSince_ = now_;
    }
  } else if (root != 0) {
    complete_.push_back(root);
  }
  sendIfDedicated();
}

void SpoutTask::finish() {
  enter() ? setFinished(true) : door_.post([this] { setFinished(true); });
}

void SpoutTask::waitForWake() {
  if (enter()) pollAt_ = kNever;
}

}  // namespace teacup
