#pragma once

#include "executors/src/transport/network.hpp"

namespace teacup {

/// One task's output: an open batch for each edge in use, and the gates that hold the task back.
class Outbox {
 public:
  Outbox(const Network& network, int task, std::uint32_t batchRecords);
  ~Outbox() { discard(); }

  /// Null before its first use.
  [[gnu::always_inline]] Edge* findEdge(int task) const {
    const auto id = static_cast<unsigned>(task);
    const Page* page = pages_[id / kPageSize].get();
    return page != nullptr ? (*page)[id % kPageSize].get() : nullptr;
  }
  [[gnu::always_inline]] Edge& edgeTo(int task) {
    Edge* edge = findEdge(task);
    return edge != nullptr ? *edge : connect(task);
  }

  /// Room for one record, which the caller must fill.
  [[gnu::always_inline]] std::uint64_t* append(Edge& edge, std::size_t words) {
    if (!edge.fits(words)) [[unlikely]]
      renew(edge, words);
    return edge.take(words);
  }

  bool hasOpenBatches() const { return !listed_.empty(); }
  std::size_t openBatches() const { return listed_.size(); }
  void flush(Strand::Waker waker);
  /// Drops what has not been sent.
  void discard();

  /// Whether a batch has met a full gate since backedUp() was last false.
  bool metFullGate() const { return !fullGates_.empty(); }
  /// Whether one of them is still full. If so, the task is rung when it has room.
  bool backedUp();
  /// Tuples sent since the last call, while backed up.
  std::uint64_t overflow() const { return overflow_; }
  void resetOverflow() { overflow_ = 0; }

  // For any thread.
  /// Tuples sent, by receiving component.
  const std::map<const ComponentLayout*, Tally>& links() const { return links_; }
  std::uint64_t crossWorker() const { return crossWorker_.get(); }

 private:
  static constexpr std::size_t kPageSize = 64;
  using Page = std::array<std::unique_ptr<Edge>, kPageSize>;

  [[gnu::noinline]] Edge& connect(int task);
  [[gnu::noinline]] void renew(Edge& edge, std::size_t words);
  void send(Edge& edge, Strand::Waker waker);
  [[noreturn]] void refuseGrowingCycle() const;

  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<Gate*> fullGates_;
  std::uint64_t overflow_ = 0;
  std::vector<Edge*> listed_;
  const Network& network_;
  const ComponentLayout& component_;
  int task_;
  std::uint32_t batchRecords_;
  std::int64_t cycleLimit_;
  std::map<const ComponentLayout*, Tally> links_;
  Tally crossWorker_;
  BatchPool pool_;
};

}  // namespace teacup
