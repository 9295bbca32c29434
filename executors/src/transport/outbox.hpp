#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "transport/network.hpp"

namespace teacup {

/// One task's output: an open batch for each edge in use, and the gates that hold the task back.
class Outbox {
 public:
  /// A batch leaves once it refers to this much memory.
  static constexpr std::size_t kMostHeldBytes = std::size_t{32} << 10;

  /// It sets `pause` when the task should end its run of calls: a gate is full, or a batch is to be handed over.
  Outbox(const Network& network, int task, const Pacing& pacing, std::atomic<bool>& pause);
  ~Outbox() { discard(); }

  [[gnu::always_inline]] Edge& edgeTo(int task) {
    const CachedEdge& cached = edgeCache_[static_cast<unsigned>(task) % kCachedEdges];
    return cached.task == task ? *cached.edge : findEdge(task);
  }
  /// Returns room for one record, which the caller must fill.
  [[gnu::always_inline]] std::uint64_t* append(Edge& edge, std::size_t words) {
    makeRoom(edge, words);
    return edge.take(words);
  }
  /// Sees to it that the edge has an open batch with room for one tuple and that many words.
  [[gnu::always_inline]] void makeRoom(Edge& edge, std::size_t words) {
    if (!edge.fits(words)) [[unlikely]] {
      renew(edge, words);
    }
  }
  /// Counts memory that a record only refers to. Call it after the record is filled. A batch that holds much of
  /// that leaves.
  void addHeldBytes(Edge& edge, std::size_t bytes);

  /// Sends the edge's open batch, if it has one.
  void close(Edge& edge, Waker waker);
  /// The next record starts a batch that cannot be read before that time.
  void delayNextBatch(Edge& edge, TimePoint notBefore);
  /// Closes every open batch. That for the next task of a chain still waits for dispatch().
  void closeAll(Waker waker);
  /// Sends the batch for the next task of a chain. Returns whether it was handed over, in which case the caller
  /// must end its turn. Only between calls of user code may it be, since the receiver has to wait for that.
  bool dispatch(bool mayHandOver, Waker waker);
  /// Drops the open batches.
  void discard();
  bool holdsBatches() const { return !listed_.empty() || undispatched_ != nullptr; }
  std::size_t openBatches() const { return listed_.size(); }
  /// This count grows whenever a record that has been appended may have left.
  std::uint64_t departures() const { return departures_; }

  /// Sets the provenance of the tuples that follow.
  void setProvenance(const detail::Provenance& provenance);
  /// A fault uses this to leave the gap of a record that was lost on the edge, or with -1 to repeat the last one's
  /// number.
  void shiftSequence(Edge& edge, int records);

  /// Returns whether a gate holds the task back. If so, its signal is raised when that ends.
  bool backedUp() {
    while (!heldAt_.empty() && !heldAt_.back()->gate->holdsBack(heldAt_.back()->account)) forgetLastHold();
    return !heldAt_.empty();
  }
  /// A simulator checks that this never holds.
  bool waitsAtAnEmptyGate() { return backedUp() && heldAt_.back()->gate->depth() == 0; }
  /// Returns whether the current call has sent so much into full queues that its emits have to wait.
  bool overflows() const { return overflows_; }
  /// Call it at the start of a run of calls, and after a wait.
  void resetOverflow() {
    overflow_ = 0;
    overflows_ = false;
  }
  void setEmitCap(std::uint64_t tuples) { emitCap_ = tuples; }

  // Any thread may call these.
  /// Returns the tuples that have been sent, by receiving component.
  const std::map<const ComponentLayout*, SentCounts>& sentCounts() const { return sentCounts_; }
  std::uint64_t crossWorker() const { return crossWorker_.get(); }

 private:
  /// Saves an emit the look-up in the table.
  struct CachedEdge {
    int task = 0;
    Edge* edge = nullptr;
  };
  static constexpr std::size_t kCachedEdges = 64;

  [[gnu::noinline]] Edge& findEdge(int task);
  std::unique_ptr<Edge> connect(int task);
  [[gnu::noinline]] void renew(Edge& edge, std::size_t words);
  void count(Edge& edge, const Batch& batch);
  void holdAt(Edge& edge, const Batch& batch);
  void forgetLastHold() {
    heldAt_.back()->held = false;
    heldAt_.pop_back();
  }
  void checkCycle(const Gate& cycle) const;

  std::array<CachedEdge, kCachedEdges> edgeCache_;
  boost::unordered_flat_map<int, std::unique_ptr<Edge>> edges_;
  detail::Provenance provenance_;
  bool overflows_ = false;
  std::uint64_t departures_ = 0;
  std::uint64_t overflow_ = 0;
  std::uint64_t emitCap_ = UINT64_MAX;
  std::vector<Edge*> listed_;
  std::vector<Edge*> heldAt_;
  Batch* undispatched_ = nullptr;
  TimePoint nextNotBefore_;
  const Network& network_;
  const ComponentLayout& component_;
  int task_;
  Pacing pacing_;
  std::atomic<bool>& pause_;
  std::int64_t cycleLimit_;
  std::map<const ComponentLayout*, SentCounts> sentCounts_;
  SingleWriterCount crossWorker_;
  BatchPool pool_;
};

}  // namespace teacup
