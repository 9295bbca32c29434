#include "transport/input_run.hpp"

namespace teacup {

InputRun::InputRun(Mailbox& mailbox, const std::shared_ptr<const TopologyLayout>& layout)
    : mailbox_(mailbox),
      reader_(*layout),
      owner_(std::make_shared<std::shared_ptr<const TopologyLayout>>(layout)),
      treeOwner_(std::make_shared<std::shared_ptr<const TopologyLayout>>(layout)) {}

std::span<const Tuple> InputRun::peek(Fiber& fiber, std::size_t most) {
  if (next_ == end_) {
    Batch& batch = mailbox_.read(fiber);
    most = std::min<std::size_t>(most, batch.records);
    while (tuples_.size() < most) tuples_.emplace_back(new detail::TupleData);
    readUpTo_ = mailbox_.cursor();
    end_ = reader_.readRun(readUpTo_, batch.words() + batch.size, batch.edge->sourceTask, {tuples_.data(), most});
    next_ = 0;
    hasProvenances_ |= batch.provenance.life != 0;
    if (hasProvenances_) {
      for (const Tuple& tuple : std::span(tuples_).first(end_)) tuple.data().provenance = batch.provenance;
    }
    if (TraceIds* ids = batch.edge->traceIds.get()) {
      for (const Tuple& tuple : std::span(tuples_).first(end_)) tuple.data().id = ids->pop();
    }
  }
  return {tuples_.data() + next_, std::min(most, end_ - next_)};
}

void InputRun::pop(std::size_t count) {
  if (count == 0) return;
  const bool ownValues = reader_.readShared();
  for (Tuple& tuple : std::span(tuples_).subspan(next_, count)) {
    if (tuple.data().references.load(std::memory_order_acquire) != 1) [[unlikely]] {
      replace(tuple);
    } else if (ownValues) {
      ValueAccess::disown(tuple.data().values);
    }
  }
  next_ += count;
  if (next_ == end_) mailbox_.advanceTo(readUpTo_);
}

void InputRun::replace(Tuple& kept) {
  kept.data().owner = kept.isTracked() && !kept.isAnswered() ? treeOwner_ : owner_;
  kept = Tuple(new detail::TupleData);
}

void InputRun::discard(const std::function<void(std::uint64_t)>& lost) {
  for (std::size_t i = next_; i < end_; ++i) lost(tuples_[i].data().id);
  pop(end_ - next_);
  mailbox_.discard([&](Batch& batch, const std::uint64_t* from) {
    TraceIds* ids = batch.edge->traceIds.get();
    const std::size_t dropped = reader_.discard(from, batch.words() + batch.size);
    if (ids == nullptr) return;
    for (std::size_t i = 0; i < dropped; ++i) lost(ids->pop());
  });
}

}  // namespace teacup
