#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "executors/src/scheduling/scheduler.hpp"

namespace teacup {

/// Tells a task that there is something to look at, and tells others whether it has looked.
class Doorbell {
 public:
  /// From any thread, after the work has been put where the task will find it.
  void ring(Strand::Waker waker = Strand::Waker::Busy) {
    ++rung_;
    if (Strand* strand = strand_.load()) strand->wake(waker);
  }
  /// From the task, before work that nobody rang for.
  void hold() { ++rung_; }
  std::uint64_t rung() const { return rung_.load(); }
  /// From the task: all work up to that ring is done, and its output has been sent.
  void settle(std::uint64_t rung) { settled_.store(rung); }
  std::uint64_t settled() const { return settled_.load(); }
  void connect(Strand* strand) { strand_.store(strand); }

 private:
  // All sequentially consistent: of two tasks that settle at once, at least one sees both settled.
  std::atomic<std::uint64_t> rung_{0};
  std::atomic<std::uint64_t> settled_{0};
  std::atomic<Strand*> strand_{nullptr};
};

/// Counts the tuples queued for a task, or for a whole cycle, and holds their senders back when there are too many.
class Gate {
 public:
  explicit Gate(std::int64_t capacity) : capacity_(capacity) {}

  std::int64_t capacity() const { return capacity_; }
  std::int64_t depth() const { return depth_.load(); }
  bool full() const { return depth() >= capacity_; }
  std::int64_t add(std::int64_t tuples) { return depth_ += tuples; }

  void remove(std::int64_t tuples) {
    if ((depth_ -= tuples) > capacity_ / 2 || !watched_.load()) return;
    const std::scoped_lock lock(mutex_);
    watched_ = false;
    for (Doorbell* waiter : waiters_) waiter->ring();
    waiters_.clear();
  }

  /// Whether it is full. If so, `waiter` is rung when it is half empty.
  bool holdsBack(Doorbell& waiter) {
    if (!full()) return false;
    const std::scoped_lock lock(mutex_);
    if (std::find(waiters_.begin(), waiters_.end(), &waiter) == waiters_.end()) waiters_.push_back(&waiter);
    watched_ = true;
    return full();
  }

 private:
  // Sequentially consistent: a sender sees the gate empty, or the receiver sees it watched.
  std::atomic<std::int64_t> depth_{0};
  std::atomic<bool> watched_{false};
  std::int64_t capacity_;
  std::mutex mutex_;
  std::vector<Doorbell*> waiters_;
};

}  // namespace teacup
