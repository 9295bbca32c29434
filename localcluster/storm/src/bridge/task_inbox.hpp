#pragma once

#include <sys/eventfd.h>

#include <deque>

#include "bridge/bridged_worker.hpp"

namespace teacup::storm {

/// How other threads reach a task: its letters, and the bell that wakes it.
class TaskInbox {
 public:
  // From any thread.
  void ring() {
    if (!rung_.exchange(true)) ::eventfd_write(bell_.get(), 1);
  }
  void post(Letter letter) {
    std::unique_lock lock(mutex_);
    letters_.push_back(std::move(letter));
    hasLetters_ = true;
    lock.unlock();
    ring();
  }

  // From the task.
  int bell() const { return bell_.get(); }
  /// After the bell has woken it, and before it looks for the cause.
  void silence() {
    eventfd_t count = 0;
    ::eventfd_read(bell_.get(), &count);
    rung_.exchange(false);
  }
  bool hasLetters() const { return hasLetters_; }
  /// The first one, or the first of that topic.
  std::optional<Letter> take(std::optional<std::string_view> topic = {}) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        letters_, [&](const Letter& letter) { return !topic || letter.message->front() == Value(*topic); });
    if (found == letters_.end()) return std::nullopt;
    Letter letter = std::move(*found);
    letters_.erase(found);
    hasLetters_ = !letters_.empty();
    return letter;
  }

 private:
  Descriptor bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::atomic<bool> rung_{false}, hasLetters_{false};
  std::mutex mutex_;
  std::deque<Letter> letters_;
};

}  // namespace teacup::storm
