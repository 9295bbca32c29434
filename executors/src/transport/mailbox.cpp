#include "transport/mailbox.hpp"

namespace teacup {

Edge::Edge(int sender, WorkSignal& senderSignal, BatchPool& batches, Mailbox& receiver)
    : mailbox(receiver), account(senderSignal), sourceTask(sender), pool(batches) {
  receiver.connect(*this);
}

void Mailbox::connect(Edge& edge) {
  const std::scoped_lock lock(producersMutex_);
  if (producers_.size() < kMostProducers) {
    std::unique_ptr<Producer> producer(new Producer{moodycamel::ProducerToken(queue_)});
    if (!producer->token.valid()) throw std::bad_alloc();
    producers_.push_back(std::move(producer));
  }
  edge.ordinal = edges_;
  ++edges_;
  edge.producer = producers_[edge.ordinal % kMostProducers].get();
}

void Mailbox::admit(Batch& batch) {
  if (entryGate().limits().work != Duration::zero()) entryGate().stamp(batch, scheduler_.now());
  gate_.add(batch);
  if (cycle_ != nullptr) cycle_->add(batch);
}

void Mailbox::post(Batch* batch, Waker waker) {
  {
    Producer& producer = *batch->edge->producer;
    const std::scoped_lock lock(producer.mutex);
    if (!queue_.enqueue(producer.token, batch)) throw std::bad_alloc();
  }
  signal_.raise(waker);
}

// A chained task is the only task of its component, so it never changes fiber, and the claim makes its lines ours.
bool Mailbox::handOver(Batch* batch) {
  Fiber* receiver = signal_.fiber();
  if (receiver == nullptr || !receiver->tryClaim()) return false;
  collect();  // What went through the queue comes first.
  append(batch);
  signal_.raiseWithoutWake();
  receiver->runNext();
  return true;
}

void Mailbox::collect() {
  // Polling an empty queue costs a visit to each producer, so the signal says whether to look.
  const std::uint64_t raised = signal_.raised();
  if (collectedAt_ == raised) return;
  collectedAt_ = raised;
  std::array<Batch*, 64> arrived;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t count = arrived.size(); count == arrived.size();) {
    count = queue_.try_dequeue_bulk(arrived.begin(), arrived.size());
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(arrived[i]);
    for (std::size_t i = 0; i < count; ++i) {
      if (sortsArrivals_) {
        arrivals_.push_back(arrived[i]);
      } else {
        append(arrived[i]);
      }
    }
  }
  // A recorded schedule counts on the youngest edge coming first, whichever way the queue goes round its producers.
  const auto byEdge = [](const Batch* a, const Batch* b) { return a->edge->ordinal > b->edge->ordinal; };
  if (!std::ranges::is_sorted(arrivals_, byEdge)) std::ranges::stable_sort(arrivals_, byEdge);
  for (Batch* batch : arrivals_) append(batch);
  arrivals_.clear();
}

void Mailbox::append(Batch* batch) {
  Edge& edge = *batch->edge;
  if (edge.head == nullptr) {
    edge.tail = batch;
    edge.head = batch;
    enlist(edge);
  } else {
    edge.tail->next = batch;
    edge.tail = batch;
  }
}

void Mailbox::enlist(Edge& edge) {
  std::vector<Edge*>& list = edge.head->notBefore == TimePoint{} ? lines_ : delayed_;
  list.push_back(&edge);
}

void Mailbox::releaseDelayed(TimePoint now) {
  std::erase_if(delayed_, [&](Edge* edge) {
    if (edge->head->notBefore > now) return false;
    lines_.push_back(edge);
    return true;
  });
}

bool Mailbox::hasUnreadFrom(int task) {
  collect();
  const auto isIts = [task](const Edge* edge) { return edge->sourceTask == task; };
  return (current_ != nullptr && isIts(current_->edge)) || std::ranges::any_of(lines_, isIts) ||
         std::ranges::any_of(delayed_, isIts);
}

TimePoint Mailbox::nextRelease() const {
  TimePoint first = kNever;
  for (const Edge* edge : delayed_) first = std::min(first, edge->head->notBefore);
  return first;
}

std::map<int, std::uint32_t> Mailbox::waitingBySender() {
  collect();
  std::map<int, std::uint32_t> waiting;
  for (const Edge* edge : lines_) {
    for (const Batch* batch = edge->head; batch != nullptr; batch = batch->next) ++waiting[edge->sourceTask];
  }
  return waiting;
}

std::size_t Mailbox::chooseLine(Fiber& fiber) {
  const auto describe = [this](std::size_t line) {
    return Alternative{signal_.task(), Schedule::Event::From, lines_[line]->sourceTask};
  };
  if (directedSender_ != 0) [[unlikely]] {
    const auto found = std::ranges::find(lines_, directedSender_, &Edge::sourceTask);
    directedSender_ = 0;
    const auto line = static_cast<std::size_t>(found - lines_.begin());
    if (found != lines_.end()) {
      fiber.choose(1, [&](std::size_t) { return describe(line); });  // The schedule still has to record it.
      return line;
    }
  }
  return fiber.choose(lines_.size(), describe);
}

Batch& Mailbox::open(std::size_t line) {
  Edge& edge = *lines_[line];
  lines_[line] = lines_.back();
  lines_.pop_back();
  current_ = edge.head;
  edge.head = current_->next;
  if (edge.head != nullptr) enlist(edge);
  const bool followsTheLast = edge.received == current_->sequence;
  edge.received = current_->sequence + current_->records;
  if (!followsTheLast) ++sequenceGaps_[edge.sourceTask];
  cursor_ = current_->words();
  for (std::size_t word = 0; word < std::min(kPrefetchWords, current_->size); word += kWordsInACacheLine) {
    __builtin_prefetch(cursor_ + word);
  }
  return *current_;
}

void Mailbox::advanceTo(const std::uint64_t* cursor) {
  cursor_ = cursor;
  if (cursor != current_->words() + current_->size) return;
  if (entryGate().limits().work != Duration::zero()) entryGate().measure(*current_, scheduler_.now());
  recycleCurrent();
}

void Mailbox::recycleCurrent() {
  const std::int64_t records = current_->records;
  const std::int64_t bytes = current_->bytes();
  Batch* batch = std::exchange(current_, nullptr);
  batch->edge->pool.giveBack(batch);
  gate_.remove(records, bytes);
  if (cycle_ != nullptr) cycle_->remove(records, bytes);
}

void Mailbox::discard(const std::function<void(Batch&, const std::uint64_t*)>& release) {
  while (true) {
    releaseDelayed(kNever);
    if (current_ == nullptr && lines_.empty()) return;
    Batch& batch = current_ != nullptr ? *current_ : open(0);
    release(batch, cursor_);
    recycleCurrent();
  }
}

}  // namespace teacup
