#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "scheduling/scheduler.hpp"

namespace teacup {

/// Where the signals of one executor's tasks report, so that it need not look at each of them.
class SignalInbox {
 public:
  /// This is set before any signal is connected.
  Fiber* fiber = nullptr;

  void add(int task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(task);
  }
  /// Replaces `tasks` with those whose signals have been raised. A task may be there twice, or have moved away.
  void take(std::vector<int>& tasks) {
    tasks.clear();
    const std::scoped_lock lock(mutex_);
    tasks.swap(tasks_);
  }

 private:
  std::mutex mutex_;
  std::vector<int> tasks_;
};

/// Tells a task that there is something to look at, and tells others whether it has looked.
class WorkSignal {
 public:
  explicit WorkSignal(int task = 0) : task_(task) {}

  int task() const { return task_; }
  /// Any thread may call this, after the work has been put where the task will find it.
  void raise(Waker waker = Waker::Busy) {
    raiseWithoutWake();
    if (Fiber* woken = fiber()) woken->wake(waker);
  }
  /// This is for a caller that has claimed the task's fiber.
  void raiseWithoutWake() {
    ++raised_;
    if (reported_.load()) return;
    const bool wasReported = reported_.exchange(true);
    if (wasReported) return;
    if (SignalInbox* inbox = inbox_.load()) inbox->add(task_);
  }
  /// The task calls this for work that it is about to do anyway.
  void unsettle() {
    if (raised() == settled()) ++raised_;
  }
  std::uint64_t raised() const { return raised_.load(); }
  /// The task calls this when all work up to that count is done, and its output has been sent.
  void settle(std::uint64_t raised) { settled_.store(raised); }
  std::uint64_t settled() const { return settled_.load(); }

  void connect(SignalInbox* inbox) { inbox_.store(inbox); }
  /// Has the next raise report to the inbox. The task's executor calls this, and must then look at raised().
  void rearm() { reported_.store(false); }

  Fiber* fiber() const {
    const SignalInbox* inbox = inbox_.load();
    return inbox != nullptr ? inbox->fiber : nullptr;
  }

 private:
  // All are sequentially consistent: of two tasks that settle at once, at least one sees both settled; and a raise
  // is either reported to the new inbox, or seen by the executor that rearms.
  std::atomic<std::uint64_t> raised_{0};
  std::atomic<std::uint64_t> settled_{0};
  std::atomic<SignalInbox*> inbox_{nullptr};
  std::atomic<bool> reported_{false};
  int task_;
};

}  // namespace teacup
