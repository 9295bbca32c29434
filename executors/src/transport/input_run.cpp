#include "transport/input_run.hpp"

#include "values/rows_of_run.hpp"

namespace teacup {

InputRun::InputRun(Mailbox& mailbox, const std::shared_ptr<const TopologyLayout>& layout)
    : mailbox_(mailbox),
      reader_(*layout),
      owner_(std::make_shared<std::shared_ptr<const TopologyLayout>>(layout)),
      treeOwner_(std::make_shared<std::shared_ptr<const TopologyLayout>>(layout)) {}

std::span<const Tuple> InputRun::peek(Fiber& fiber, std::size_t most, bool asColumns) {
  if (next_ == end_) read(mailbox_.read(fiber), most, asColumns);
  return {tuples_.data() + next_, std::min(most, end_ - next_)};
}

void InputRun::read(Batch& batch, std::size_t most, bool asColumns) {
  readUpTo_ = mailbox_.cursor();
  const std::uint64_t* end = batch.words() + batch.size;
  const int sender = batch.edge->sourceTask;
  // A record is read whole, even if the bolt is to get fewer tuples for now.
  const std::size_t count =
      asColumns ? 1 : std::clamp<std::size_t>(most, record::Reader::rowsAt(readUpTo_), batch.records);
  while (tuples_.size() < count) tuples_.emplace_back(new detail::TupleData);
  if (asColumns) {
    reader_.readColumns(readUpTo_, end, sender, tuples_.front().data());
    end_ = 1;
  } else {
    end_ = reader_.readRun(readUpTo_, end, sender, {tuples_.data(), count});
  }
  next_ = 0;

  hasProvenances_ |= batch.provenance.life != 0;
  if (hasProvenances_) {
    for (const Tuple& tuple : std::span(tuples_).first(end_)) tuple.data().provenance = batch.provenance;
  }
  if (TraceIds* ids = batch.edge->traceIds.get()) {
    for (const Tuple& tuple : std::span(tuples_).first(end_)) takeTraceIds(*ids, tuple.data());
  }
}

void InputRun::takeTraceIds(TraceIds& ids, detail::TupleData& input) {
  input.id = ids.pop();
  if (input.rows == 1) return;
  input.values.push_back(input.id);
  for (std::size_t row = 1; row < input.rows; ++row) input.values.push_back(ids.pop());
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
  for (const Tuple& input : std::span(tuples_).subspan(next_, end_ - next_)) {
    for (std::size_t row = 0; row < input.data().rows; ++row) lost(traceIdOfRow(input, row));
  }
  pop(end_ - next_);
  mailbox_.discard([&](Batch& batch, const std::uint64_t* from) {
    TraceIds* ids = batch.edge->traceIds.get();
    const std::size_t dropped = reader_.discard(from, batch.words() + batch.size);
    if (ids == nullptr) return;
    for (std::size_t i = 0; i < dropped; ++i) lost(ids->pop());
  });
}

}  // namespace teacup
