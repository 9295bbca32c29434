#pragma once

#include <teacup/time.hpp>
#include <teacup/values/value.hpp>

#include <list>
#include <mutex>
#include <optional>

namespace teacup {

/// The messages that operators have sent to one task. Their protocols keep it short.
class MessageInbox {
 public:
  struct Letter {
    int sender;
    std::shared_ptr<const ValueList> message;
    /// This says whether it counts as work for the receiver.
    bool wakes;
    TimePoint notBefore = TimePoint::min();
  };

  /// Any thread may call this, before the task's signal is raised.
  void add(Letter letter) {
    const std::scoped_lock lock(mutex_);
    if (letter.wakes && letter.notBefore < nextDue()) nextDue_ = letter.notBefore;
    letters_.push_back(std::move(letter));
  }

  // Only the task calls these.
  TimePoint nextDue() const { return nextDue_.load(); }
  /// Removes those that are due, and returns them in their order.
  std::list<Letter> take(TimePoint now) {
    const std::scoped_lock lock(mutex_);
    std::list<Letter> due;
    TimePoint next = kNever;
    for (auto letter = letters_.begin(); letter != letters_.end();) {
      if (letter->notBefore <= now) {
        const auto following = std::next(letter);
        due.splice(due.end(), letters_, letter);
        letter = following;
      } else {
        if (letter->wakes) next = std::min(next, letter->notBefore);
        ++letter;
      }
    }
    nextDue_ = next;
    return due;
  }

 private:
  std::atomic<TimePoint> nextDue_{kNever};  // This is written under the lock. The signal publishes it.
  std::mutex mutex_;
  std::list<Letter> letters_;
};

}  // namespace teacup
