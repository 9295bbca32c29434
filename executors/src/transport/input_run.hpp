#pragma once

#include "transport/mailbox.hpp"
#include "transport/record_reader.hpp"

namespace teacup {

/// A bolt task's next tuples, read from its mailbox. They count as queued until they have been executed. Each is
/// reused for a later one, unless the bolt keeps a copy.
class InputRun {
 public:
  InputRun(Mailbox& mailbox, const std::shared_ptr<const TopologyLayout>& layout);

  /// Returns up to `most` tuples, and at least one. The mailbox must have input. With `asColumns`, it
  /// returns one that stands for a whole run.
  std::span<const Tuple> peek(Fiber& fiber, std::size_t most, bool asColumns);
  /// The first `count` of those have been executed.
  void pop(std::size_t count);
  /// Pops those tuples, unless they came from elsewhere, as a tick does.
  void popIfPeeked(std::span<const Tuple> executed) {
    if (executed.data() == tuples_.data() + next_) pop(executed.size());
  }
  /// Drops what has been read but not executed, and all that the mailbox has collected. `lost` gets each trace id.
  void discard(const std::function<void(std::uint64_t)>& lost);
  /// Returns whether user code holds a copy of a tuple of a tree, which it may yet ack. Any thread may call this.
  bool boltHoldsTuples() const { return treeOwner_.use_count() > 1; }

 private:
  void read(Batch& batch, std::size_t most, bool asColumns);
  static void takeTraceIds(TraceIds& ids, detail::TupleData& input);
  [[gnu::noinline]] void replace(Tuple& kept);

  Mailbox& mailbox_;
  record::Reader reader_;
  std::vector<Tuple> tuples_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  bool hasProvenances_ = false;
  const std::uint64_t* readUpTo_ = nullptr;
  // Kept tuples hold on to the layout through these, which are the task's own, so that their counts are not shared
  // and tell whether any tuple of a tree is kept.
  std::shared_ptr<const void> owner_;
  std::shared_ptr<const void> treeOwner_;
};

}  // namespace teacup
