#pragma once

#include <concurrentqueue/concurrentqueue.h>

#include "executors/src/transport/batch.hpp"
#include "executors/src/transport/gate.hpp"

namespace teacup {

class Mailbox;

/// A count with one writer, which any thread may read. It orders nothing.
class Tally {
 public:
  void add(std::uint64_t amount) { set(get() + amount); }
  void set(std::uint64_t count) { count_.store(count, std::memory_order_relaxed); }
  std::uint64_t get() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> count_{0};
};

/// Small blocks and indices, since there is a producer for each edge in use.
struct MailboxTraits : moodycamel::ConcurrentQueueDefaultTraits {
  static const std::size_t BLOCK_SIZE = 8;                           // NOLINT(readability-identifier-naming)
  static const std::size_t EXPLICIT_INITIAL_INDEX_SIZE = 4;          // NOLINT(readability-identifier-naming)
  static const std::size_t INITIAL_IMPLICIT_PRODUCER_HASH_SIZE = 0;  // NOLINT(readability-identifier-naming)
};

/// The way from one task to another, made on first use. Its token keeps the order when the sender changes thread.
struct Edge {
  Edge(int sender, BatchPool& batches, Mailbox& receiver);

  // The sender's.
  bool fits(std::size_t words) const { return room != 0 && static_cast<std::size_t>(end - cursor) >= words; }
  std::uint64_t* take(std::size_t words) {
    prefetchToWrite(ahead(cursor, end));
    --room;
    return std::exchange(cursor, cursor + words);
  }
  std::uint64_t* cursor = nullptr;
  std::uint64_t* end = nullptr;
  std::uint32_t room = 0;  // In records.
  std::uint32_t recordLimit = 0;
  Batch* open = nullptr;
  std::size_t nextSize = BatchPool::kSmallest;
  bool listed = false;
  bool insideCycle = false;
  Tally* link = nullptr;  // Null on an edge that carries acks.
  Mailbox& mailbox;
  moodycamel::ProducerToken token;

  // The receiver's.
  alignas(64) int sourceTask;
  BatchPool& pool;
  Batch* head = nullptr;
  Batch* tail = nullptr;
};

/// One task's input. Batches are sorted into a line for each sender, and the scheduler chooses among the lines.
class Mailbox {
 public:
  /// `cycle` is the gate of the cycle that the task is in, or null.
  Mailbox(std::int64_t capacity, Gate* cycle) : gate_(capacity), cycle_(cycle) {}

  // From any thread.
  Doorbell& doorbell() { return doorbell_; }
  const Doorbell& doorbell() const { return doorbell_; }
  const Gate& gate() const { return gate_; }
  /// The gate that holds back senders from outside the task's cycle.
  Gate& entryGate() { return cycle_ != nullptr ? *cycle_ : gate_; }
  /// Returns the depth at the entry gate.
  std::int64_t post(Batch* batch, Strand::Waker waker);

  /// Where the task runs, and whether it does. Senders take both as hints, so they order nothing.
  std::atomic<int> worker{-1};
  std::atomic<bool> down{true};

  // From the task.
  /// Sorts what has arrived into the lines.
  void collect();
  /// Whether a batch can be read. `thorough` collects even if one already can.
  bool hasInput(TimePoint now, bool thorough) {
    if (current_ != nullptr) return true;
    if (thorough || lines_.empty()) collect();
    if (!delayed_.empty()) releaseDelayed(now);
    return !lines_.empty();
  }
  /// When the first delayed batch can be read.
  TimePoint nextRelease() const;
  /// The batch being read. hasInput() must hold.
  Batch& read(Strand& strand) { return current_ != nullptr ? *current_ : open(strand.choose(lines_.size())); }
  const std::uint64_t* cursor() const { return cursor_; }
  /// Recycles the batch when the cursor reaches its end.
  void advanceTo(const std::uint64_t* cursor);
  /// Passes the unread words of each collected batch to `release`, and drops it.
  void discard(const std::function<void(const std::uint64_t* from, const std::uint64_t* to)>& release);

 private:
  friend struct Edge;

  Batch& open(std::size_t line);
  void enlist(Edge& edge);
  void releaseDelayed(TimePoint now);

  moodycamel::ConcurrentQueue<Batch*, MailboxTraits> queue_{0};
  alignas(64) Doorbell doorbell_;
  Gate gate_;
  Gate* cycle_;

  alignas(64) std::uint64_t collectedAt_ = 0;
  std::vector<Edge*> lines_;
  std::vector<Edge*> delayed_;
  Batch* current_ = nullptr;
  const std::uint64_t* cursor_ = nullptr;
};

}  // namespace teacup
