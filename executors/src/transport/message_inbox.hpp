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
  struct Envelope {
    int sender;
    std::shared_ptr<const ValueList> message;
    /// This says whether it counts as work for the receiver.
    bool wakes;
    TimePoint notBefore = TimePoint::min();
  };

  /// Any thread may call this, before the task's signal is raised.
  void add(Envelope envelope) {
    const std::scoped_lock lock(mutex_);
    if (envelope.wakes && envelope.notBefore < nextDue()) nextDue_ = envelope.notBefore;
    envelopes_.push_back(std::move(envelope));
  }

  // Only the task calls these.
  TimePoint nextDue() const { return nextDue_.load(); }
  /// Removes those that are due, and returns them in their order.
  std::list<Envelope> take(TimePoint now) {
    const std::scoped_lock lock(mutex_);
    std::list<Envelope> due;
    TimePoint next = kNever;
    for (auto envelope = envelopes_.begin(); envelope != envelopes_.end();) {
      if (envelope->notBefore <= now) {
        const auto following = std::next(envelope);
        due.splice(due.end(), envelopes_, envelope);
        envelope = following;
      } else {
        if (envelope->wakes) next = std::min(next, envelope->notBefore);
        ++envelope;
      }
    }
    nextDue_ = next;
    return due;
  }

 private:
  std::atomic<TimePoint> nextDue_{kNever};  // This is written under the lock. The signal publishes it.
  std::mutex mutex_;
  std::list<Envelope> envelopes_;
};

}  // namespace teacup
