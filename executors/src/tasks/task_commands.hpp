#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace teacup {

/// What the control plane has asked of one task, in order.
class TaskCommands {
 public:
  using Command = std::function<void()>;

  // Any thread may call these.
  void add(Command command) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(command));
    ++unfinished_;
  }
  /// Returns whether any is waiting or being carried out.
  bool any() const { return unfinished_.load() > 0; }

  // Only the task calls these.
  Command take() {
    const std::scoped_lock lock(mutex_);
    Command first = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
    return first;
  }
  void addFirst(Command command) {
    const std::scoped_lock lock(mutex_);
    waiting_.insert(waiting_.begin(), std::move(command));
    ++unfinished_;
  }
  void finish() { --unfinished_; }

 private:
  std::atomic<int> unfinished_{0};  // Its fall publishes what the command did.
  std::mutex mutex_;
  std::vector<Command> waiting_;
};

}  // namespace teacup
