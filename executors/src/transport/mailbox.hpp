#pragma once

#include "transport/edge.hpp"
#include "transport/message_inbox.hpp"

namespace teacup {

/// One task's input. Batches are sorted into a line for each sender, and the scheduler chooses among the lines.
class Mailbox {
 public:
  /// `cycle` is the gate of the cycle that the task is in, or null.
  Mailbox(int task, const Gate::Limits& limits, Gate* cycle, const Scheduler& scheduler)
      : signal_(task), gate_(limits), cycle_(cycle), scheduler_(scheduler) {}

  // Any thread may call these.
  WorkSignal& signal() { return signal_; }
  const WorkSignal& signal() const { return signal_; }
  Gate& gate() { return gate_; }
  MessageInbox& messages() { return messages_; }
  const Gate& gate() const { return gate_; }
  /// Returns the gate that holds back senders from outside the task's cycle.
  Gate& entryGate() { return cycle_ != nullptr ? *cycle_ : gate_; }

  // Senders call these.
  /// Counts a batch as queued. post() or handOver() must follow.
  void admit(Batch& batch);
  void post(Batch* batch, Waker waker);
  /// If the task is parked on the caller's thread, puts the batch straight into its hands, and has it run next.
  bool handOver(Batch* batch);

  /// These say where the task runs, and whether it does. Senders take both as hints, so they order nothing.
  std::atomic<int> worker{-1};
  std::atomic<bool> down{true};

  /// Returns whether a spout is inside nextTuple, and not held back there.
  bool isPolling() const { return polling_.load(std::memory_order_relaxed); }

  // Only the task uses these.
  /// Sets what isPolling() says, for as long as it lives.
  class Polling {
   public:
    Polling(Mailbox& mailbox, bool polling) : flag_(mailbox.polling_), before_(mailbox.isPolling()) {
      flag_.store(polling, std::memory_order_relaxed);
    }
    Polling(const Polling&) = delete;
    Polling& operator=(const Polling&) = delete;
    ~Polling() { flag_.store(before_, std::memory_order_relaxed); }

   private:
    std::atomic<bool>& flag_;
    bool before_;
  };

  /// This is for a call whose Polling will never be destroyed.
  void stopPolling() { polling_.store(false, std::memory_order_relaxed); }
  /// Sorts what has arrived into the lines.
  void collect();
  /// Returns whether a batch can be read. `thorough` collects even if one already can.
  bool hasInput(TimePoint now, bool thorough) {
    if (current_ != nullptr) return true;
    if (thorough || lines_.empty()) collect();
    if (!delayed_.empty()) releaseDelayed(now);
    return !lines_.empty();
  }
  /// A batch that is delayed, or is being read, counts as unread.
  bool hasUnreadFrom(int task);
  /// Returns when the first delayed batch can be read.
  TimePoint nextRelease() const;
  /// Returns the batch being read. hasInput() must hold.
  Batch& read(Fiber& fiber) { return current_ != nullptr ? *current_ : open(chooseLine(fiber)); }
  bool isReading() const { return current_ != nullptr; }
  const std::uint64_t* cursor() const { return cursor_; }
  /// Recycles the batch when the cursor reaches its end.
  void advanceTo(const std::uint64_t* cursor);
  /// Returns how many of the batches from that task, up to the one being read, did not begin where the last had
  /// ended.
  std::uint64_t sequenceGapsFrom(int task) const {
    const auto found = sequenceGaps_.find(task);
    return found != sequenceGaps_.end() ? found->second : 0;
  }
  /// Passes each collected batch and its first unread word to `release`, and drops it.
  void discard(const std::function<void(Batch&, const std::uint64_t* from)>& release);

  // These are called between the steps of a simulation.
  /// Returns how many batches can be read from each task.
  std::map<int, std::uint32_t> waitingBySender();
  /// Has the next batch come from that task, or from any if `sender` is 0.
  void direct(int sender) { directedSender_ = sender; }

 private:
  friend struct Edge;

  /// Blocks and indices are small, since each producer has its own.
  struct QueueTraits : moodycamel::ConcurrentQueueDefaultTraits {
    static const std::size_t BLOCK_SIZE = 8;
    static const std::size_t EXPLICIT_INITIAL_INDEX_SIZE = 4;
    static const std::size_t INITIAL_IMPLICIT_PRODUCER_HASH_SIZE = 0;
  };

  /// The queue visits all its producers to add one, and to find itself empty. So further edges share these.
  static constexpr std::size_t kMostProducers = 64;

  void connect(Edge& edge);
  void append(Batch* batch);
  std::size_t chooseLine(Fiber& fiber);
  Batch& open(std::size_t line);
  void recycleCurrent();
  void enlist(Edge& edge);
  void releaseDelayed(TimePoint now);

  moodycamel::ConcurrentQueue<Batch*, QueueTraits> queue_{0};
  std::mutex producersMutex_;
  std::vector<std::unique_ptr<Producer>> producers_;
  std::size_t edges_ = 0;
  alignas(64) WorkSignal signal_;
  Gate gate_;
  Gate* cycle_;
  const Scheduler& scheduler_;

  alignas(64) std::uint64_t collectedAt_ = 0;
  std::atomic<bool> polling_{false};  // This is a hint, which orders nothing.
  bool sortsArrivals_ = scheduler_.pacing().repeatable;
  std::vector<Batch*> arrivals_;
  std::vector<Edge*> lines_;
  std::vector<Edge*> delayed_;
  int directedSender_ = 0;
  Batch* current_ = nullptr;
  const std::uint64_t* cursor_ = nullptr;
  std::map<int, std::uint64_t> sequenceGaps_;
  MessageInbox messages_;
};

}  // namespace teacup
