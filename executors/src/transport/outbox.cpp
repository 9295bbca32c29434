#include "transport/outbox.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "tracing/journal.hpp"
#include "transport/record_reader.hpp"

namespace teacup {

Outbox::Outbox(const Network& network, int task, const Pacing& pacing, std::atomic<bool>& pause)
    : network_(network),
      component_(network.layout().componentOf(task)),
      task_(task),
      pacing_(pacing),
      pause_(pause),
      cycleLimit_(keys::setting(*component_.conf, keys::kCycleLimit).asLong()) {
  for (const StreamLayout* stream : component_.outputs) {
    for (const Subscription& subscription : stream->subscriptions) sentCounts_.try_emplace(subscription.target);
  }
}

Edge& Outbox::findEdge(int task) {
  std::unique_ptr<Edge>& edge = edges_[task];
  if (!edge) edge = connect(task);
  edgeCache_[static_cast<unsigned>(task) % kCachedEdges] = {task, edge.get()};
  return *edge;
}

std::unique_ptr<Edge> Outbox::connect(int task) {
  using Role = ComponentLayout::Role;
  auto made = std::make_unique<Edge>(task_, network_.mailbox(task_).signal(), pool_, network_.mailbox(task));
  Edge& edge = *made;
  const ComponentLayout& target = network_.layout().componentOf(task);
  const ChainLink* chain = network_.chainLink(task_);
  edge.chained = chain != nullptr && chain->nextTask == task;
  edge.insideCycle = component_.stage.sharesCycleWith(target.stage);
  if (target.role == Role::Bolt) edge.counts = &sentCounts_.at(&target);
  if (edge.counts != nullptr && keepsExplanations(network_.layout())) edge.traceIds = std::make_unique<TraceIds>();
  // Waiting for a spout would close a ring of waits. Its answers are bounded by the trees that it roots instead.
  if (target.role == Role::Spout) return made;
  // So would waiting on the way back in a cycle.
  if (!edge.insideCycle) {
    edge.gate = &edge.mailbox.entryGate();
  } else if (!component_.stage.leadsBackTo(target.stage)) {
    edge.gate = &edge.mailbox.gate();
  }
  return made;
}

void Outbox::renew(Edge& edge, std::size_t words) {
  if (edge.open != nullptr && edge.room > 0) edge.nextSize = std::min(edge.open->capacity * 2, BatchPool::kLargest);
  close(edge, Waker::Busy);
  if (!edge.listed) {
    edge.listed = true;
    listed_.push_back(&edge);
  }
  edge.open = pool_.take(std::max(edge.nextSize, words));
  edge.open->edge = &edge;
  edge.open->notBefore = nextNotBefore_;
  nextNotBefore_ = {};
  edge.open->provenance = provenance_;
  edge.cursor = edge.open->words();
  edge.end = edge.cursor + edge.open->capacity;
  edge.recordLimit = static_cast<std::uint32_t>(
      std::min<std::int64_t>(edge.mailbox.entryGate().batchLimit(), pacing_.batchTuples));
  edge.room = edge.recordLimit;
  edge.open->claimCacheLines(std::max(edge.lastSize, words));
}

void Outbox::delayNextBatch(Edge& edge, TimePoint notBefore) {
  close(edge, Waker::Busy);
  nextNotBefore_ = notBefore;
}

void Outbox::setProvenance(const detail::Provenance& provenance) {
  for (Edge* edge : listed_) {
    if (edge->counts != nullptr) close(*edge, Waker::Busy);
  }
  provenance_ = provenance;
}

void Outbox::shiftSequence(Edge& edge, int records) {
  close(edge, Waker::Busy);
  edge.sent += static_cast<std::uint64_t>(records);
}

void Outbox::addHeldBytes(Edge& edge, std::size_t bytes) {
  edge.open->heldBytes += static_cast<std::int64_t>(bytes);
  if (std::cmp_greater_equal(edge.open->heldBytes, kMostHeldBytes)) close(edge, Waker::Busy);
}

void Outbox::close(Edge& edge, Waker waker) {
  if (edge.open == nullptr) return;
  ++departures_;
  Batch& batch = *edge.open;
  edge.open = nullptr;
  batch.records = edge.recordLimit - edge.room;
  edge.room = 0;
  batch.sequence = edge.sent;
  edge.sent += batch.records;
  batch.size = static_cast<std::size_t>(edge.cursor - batch.words());
  edge.lastSize = batch.size;
  // An edge that has gone quiet should not fill its queue's bytes with empty room.
  if (batch.size * 4 <= edge.nextSize) edge.nextSize = std::max(edge.nextSize / 2, BatchPool::kSmallest);
  if (edge.counts != nullptr) count(edge, batch);
  edge.mailbox.admit(batch);
  if (edge.gate != nullptr && edge.gate->charge(edge.account, batch)) holdAt(edge, batch);
  if (edge.chained) {
    dispatch(false, Waker::Busy);
    undispatched_ = &batch;
    pause_.store(true, std::memory_order_relaxed);
  } else {
    edge.mailbox.post(&batch, waker);
  }
  if (edge.insideCycle) checkCycle(edge.mailbox.entryGate());
}

void Outbox::count(Edge& edge, const Batch& batch) {
  edge.counts->tuples.add(batch.records);
  edge.counts->systemTuples.add(edge.systemRecords);
  edge.systemRecords = 0;
  if (edge.mailbox.worker.load(std::memory_order_relaxed) !=
      network_.mailbox(task_).worker.load(std::memory_order_relaxed)) {
    crossWorker_.add(batch.records);
  }
}

void Outbox::holdAt(Edge& edge, const Batch& batch) {
  const Gate& gate = *edge.gate;
  if (!edge.held) {
    heldAt_.push_back(&edge);
    edge.held = true;
  }
  pause_.store(true, std::memory_order_relaxed);
  // A spout that waits roots no more trees that could only time out. A bolt's trees would time out all the same.
  const bool rootsDoomedTrees = component_.role == ComponentLayout::Role::Spout && gate.isFarBehind();
  if (edge.counts != nullptr) overflow_ += batch.records;
  overflows_ |= overflow_ > emitCap_ || gate.isOverflowing() || rootsDoomedTrees;
}

void Outbox::closeAll(Waker waker) {
  for (Edge* edge : listed_) close(*edge, waker);
  for (Edge* edge : listed_) edge->listed = false;
  listed_.clear();
}

bool Outbox::dispatch(bool mayHandOver, Waker waker) {
  Batch* batch = std::exchange(undispatched_, nullptr);
  if (batch == nullptr) return false;
  Mailbox& receiver = batch->edge->mailbox;
  if (mayHandOver && receiver.handOver(batch)) return true;
  receiver.post(batch, waker);
  return false;
}

void Outbox::discard() {
  while (!heldAt_.empty()) forgetLastHold();
  if (listed_.empty()) return;
  ++departures_;
  record::Reader reader(network_.layout());
  for (Edge* edge : listed_) {
    edge->listed = false;
    if (edge->open == nullptr) continue;
    const std::size_t tuples = edge->counts != nullptr ? reader.discard(edge->open->words(), edge->cursor) : 0;
    if (edge->traceIds) edge->traceIds->dropLast(tuples);
    pool_.giveBack(edge->open);
    edge->open = nullptr;
    edge->room = 0;
    edge->systemRecords = 0;
  }
  listed_.clear();
}

void Outbox::checkCycle(const Gate& cycle) const {
  constexpr std::int64_t kMostTimesItsBytes = 32;
  const bool tooMany = cycle.depth() - cycle.limits().tuples > cycleLimit_;
  // Small tuples are left to the limit on their number, which a user can raise.
  constexpr std::int64_t kBytesOfASmallTuple = 256;
  const std::int64_t mostBytes =
      std::max(cycle.limits().bytes * kMostTimesItsBytes, cycleLimit_ * kBytesOfASmallTuple);
  if (!tooMany && cycle.bytes() <= mostBytes) return;
  std::vector<std::string> members;
  for (const ComponentLayout& other : network_.layout().components()) {
    if (other.stage.sharesCycleWith(component_.stage)) members.push_back(text::quote(other.id));
  }
  const std::string limit =
      tooMany ? text::cat(cycleLimit_, " tuples beyond its queues' size (", keys::kCycleLimit, ")")
              : text::cat(mostBytes >> 20, " MiB (", keys::kQueueSize, ")");
  throw Error(
      text::cat("the cycle through ", text::list(members), " grows without end: it holds more than ", limit));
}

}  // namespace teacup
