#pragma once

#include <sys/eventfd.h>

#include <deque>

#include "bridge/bridged_worker.hpp"

namespace teacup::storm {

/// Other threads reach a task through its inbox, which holds its messages and the bell that wakes it.
class TaskInbox {
 public:
  // Any thread may call these.
  void ring() {
    const bool wasRung = rung_.exchange(true);
    if (!wasRung) ::eventfd_write(bell_.get(), 1);
  }
  void post(TaskMessage message) {
    std::unique_lock lock(mutex_);
    messages_.push_back(std::move(message));
    hasMessages_ = true;
    lock.unlock();
    ring();
  }

  // Only the task's thread calls these.
  int bell() const { return bell_.get(); }
  /// The task must call this after the bell has woken it, and before it looks for the cause.
  void silence() {
    eventfd_t count = 0;
    ::eventfd_read(bell_.get(), &count);
    rung_.exchange(false);
  }
  bool hasMessages() const { return hasMessages_; }
  void clear() {
    const std::scoped_lock lock(mutex_);
    messages_.clear();
    hasMessages_ = false;
  }
  /// Takes the oldest message, or the oldest of the topic if one is given.
  std::optional<TaskMessage> take(std::optional<std::string_view> topic = {}) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        messages_, [&](const TaskMessage& message) { return !topic || message.values->front() == Value(*topic); });
    if (found == messages_.end()) return std::nullopt;
    TaskMessage message = std::move(*found);
    messages_.erase(found);
    hasMessages_ = !messages_.empty();
    return message;
  }

 private:
  Descriptor bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::atomic<bool> rung_{false}, hasMessages_{false};
  std::mutex mutex_;
  std::deque<TaskMessage> messages_;
};

}  // namespace teacup::storm
