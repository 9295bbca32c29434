#pragma once

#include <teacup/components/context.hpp>

namespace teacup {

/// A lock between tasks whose holder may wait, as in teacup::sleep: a task that waits for it frees its thread.
class TaskMutex {
 public:
  class Lock {
   public:
    Lock(TaskMutex& mutex, TopologyContext& context) : mutex_(mutex) {
      if (mutex_.tryLock(context)) return;
      do {
        context.awaitWake();
      } while (!mutex_.tryLock(context));
      context.waker()();  // The wait may have taken a wake that was meant for the component.
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { mutex_.unlock(); }

   private:
    TaskMutex& mutex_;
  };

 private:
  bool tryLock(TopologyContext& context) {
    const std::scoped_lock lock(mutex_);
    if (held_) {
      waiters_.push_back(context.waker());
      return false;
    }
    held_ = true;
    return true;
  }
  void unlock() {
    std::unique_lock lock(mutex_);
    held_ = false;
    const std::vector<TaskWaker> waiters = std::exchange(waiters_, {});
    lock.unlock();
    for (const TaskWaker& wake : waiters) wake();
  }

  std::mutex mutex_;
  bool held_ = false;
  std::vector<TaskWaker> waiters_;
};

}  // namespace teacup
