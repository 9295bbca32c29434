#pragma once

#include <atomic>

#include "scheduling/scheduler.hpp"

namespace teacup {

/// Tells a task that there is something to look at, and tells others whether it has looked.
class WorkSignal {
 public:
  /// From any thread, after the work has been put where the task will find it.
  void raise(Waker waker = Waker::Busy) {
    ++raised_;
    if (Fiber* woken = fiber()) woken->wake(waker);
  }
  /// For work that the task is about to do anyway.
  void raiseWithoutWake() { ++raised_; }
  std::uint64_t raised() const { return raised_.load(); }
  /// From the task: all work up to that count is done, and its output has been sent.
  void settle(std::uint64_t raised) { settled_.store(raised); }
  std::uint64_t settled() const { return settled_.load(); }
  void connect(Fiber* fiber) { fiber_.store(fiber); }
  Fiber* fiber() const { return fiber_.load(); }

 private:
  // All sequentially consistent: of two tasks that settle at once, at least one sees both settled.
  std::atomic<std::uint64_t> raised_{0};
  std::atomic<std::uint64_t> settled_{0};
  std::atomic<Fiber*> fiber_{nullptr};
};

}  // namespace teacup
