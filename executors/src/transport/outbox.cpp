#include "executors/src/transport/outbox.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "executors/src/transport/tuple_record.hpp"

namespace teacup {

Outbox::Outbox(const Network& network, int task, std::uint32_t batchRecords)
    : pages_(static_cast<std::size_t>(network.layout().taskCount()) / kPageSize + 1),
      network_(network),
      component_(network.layout().componentOf(task)),
      task_(task),
      batchRecords_(batchRecords),
      cycleLimit_(keys::setting(*component_.conf, keys::kCycleLimit).asLong()) {
  for (const StreamLayout* stream : component_.outputs) {
    for (const Subscription& subscription : stream->subscriptions) links_.try_emplace(subscription.target);
  }
}

Edge& Outbox::connect(int task) {
  const auto id = static_cast<std::size_t>(task);
  std::unique_ptr<Page>& page = pages_[id / kPageSize];
  if (!page) page = std::make_unique<Page>();
  Mailbox& mailbox = network_.mailbox(task);
  Edge& edge = *((*page)[id % kPageSize] = std::make_unique<Edge>(task_, pool_, mailbox));
  edge.recordLimit = batchRecords_;
  if (const ComponentLayout& target = network_.layout().componentOf(task);
      target.role == ComponentLayout::Role::Bolt) {
    edge.link = &links_.at(&target);
    edge.insideCycle = component_.stage.sharesCycleWith(target.stage);
    edge.recordLimit =
        static_cast<std::uint32_t>(std::clamp<std::int64_t>(mailbox.gate().capacity() / 4, 1, batchRecords_));
  }
  return edge;
}

void Outbox::renew(Edge& edge, std::size_t words) {
  if (edge.open != nullptr) {
    if (edge.room > 0) edge.nextSize = std::min(edge.open->capacity * 2, BatchPool::kLargest);
    send(edge, Strand::Waker::Busy);
  }
  if (!std::exchange(edge.listed, true)) listed_.push_back(&edge);
  edge.open = pool_.take(std::max(edge.nextSize, words));
  edge.open->edge = &edge;
  edge.cursor = edge.open->words();
  edge.end = edge.cursor + edge.open->capacity;
  edge.room = edge.recordLimit;
  for (std::size_t word = 0; word < std::min(kPrefetchWords, edge.open->capacity); word += 8)
    prefetchToWrite(edge.cursor + word);
}

void Outbox::send(Edge& edge, Strand::Waker waker) {
  Batch* batch = std::exchange(edge.open, nullptr);
  const std::uint32_t records = batch->records = edge.recordLimit - std::exchange(edge.room, 0);
  batch->size = static_cast<std::size_t>(edge.cursor - batch->words());
  const std::int64_t depth = edge.mailbox.post(batch, waker);
  if (edge.link == nullptr) return;  // Acks always get through.

  edge.link->add(records);
  if (edge.mailbox.worker.load(std::memory_order_relaxed) !=
      network_.mailbox(task_).worker.load(std::memory_order_relaxed)) {
    crossWorker_.add(records);
  }
  Gate& gate = edge.mailbox.entryGate();
  if (depth < gate.capacity()) return;
  if (edge.insideCycle) {
    if (depth - gate.capacity() > cycleLimit_) refuseGrowingCycle();
    return;
  }
  overflow_ += records;
  if (std::ranges::find(fullGates_, &gate) == fullGates_.end()) fullGates_.push_back(&gate);
}

void Outbox::flush(Strand::Waker waker) {
  for (Edge* edge : listed_) {
    edge->listed = false;
    if (edge->open != nullptr) send(*edge, waker);
  }
  listed_.clear();
}

void Outbox::discard() {
  record::Reader reader(network_.layout());
  for (Edge* edge : listed_) {
    edge->listed = false;
    if (edge->open == nullptr) continue;
    if (edge->link != nullptr) reader.discard(edge->open->words(), edge->cursor, [](std::uint64_t) {});
    pool_.giveBack(std::exchange(edge->open, nullptr));
    edge->room = 0;
  }
  listed_.clear();
  fullGates_.clear();
}

bool Outbox::backedUp() {
  while (!fullGates_.empty() && !fullGates_.back()->holdsBack(network_.mailbox(task_).doorbell()))
    fullGates_.pop_back();
  return !fullGates_.empty();
}

void Outbox::refuseGrowingCycle() const {
  std::vector<std::string> members;
  for (const ComponentLayout& other : network_.layout().components()) {
    if (other.stage.sharesCycleWith(component_.stage)) members.push_back(text::quote(other.id));
  }
  throw Error(text::cat("the cycle through ", text::list(members), " grows without end: it holds more than ",
                        cycleLimit_, " tuples beyond its queues' size (", keys::kCycleLimit, ")"));
}

}  // namespace teacup
