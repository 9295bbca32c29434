#pragma once

#include <chrono>
#include <functional>

namespace teacup {

/// What Boost.Fiber has to do on one thread besides running Teacup's fibers: it delivers the wakes that come from
/// other threads, ends timed waits, and runs the fibers that are not Teacup's. Whoever drives fibers on a thread
/// calls poll() whenever that is due. All calls come from that thread.
class FiberThread {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// The first call on a thread gives it Teacup's scheduling algorithm.
  static FiberThread& current();
  /// Returns whether this thread is ending, and has already lost its part of Boost.Fiber.
  static bool hasEnded();

  /// Returns when poll() is due, unless the bell rings first. It is Time::min() if there is work now.
  virtual Time nextPoll() const = 0;
  bool isDue() const {
    const Time next = nextPoll();
    return next == Time::min() || (next != Time::max() && next <= std::chrono::steady_clock::now());
  }
  virtual void poll() = 0;
  /// Blocks the thread until poll() is due.
  virtual void awaitPoll() = 0;
  /// Blocks the thread until poll() is due, or until `latest` if that comes first.
  virtual void awaitPollUntil(Time latest) = 0;
  /// Another thread calls `bell` when it has made poll() due. A null bell removes the last one.
  virtual void setBell(std::function<void()> bell) = 0;
  /// Returns whether any DrivenFiber waits inside Boost.Fiber here.
  virtual bool hasWaitingFibers() const = 0;

 protected:
  ~FiberThread() = default;
};

}  // namespace teacup
