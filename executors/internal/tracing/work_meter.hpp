#pragma once

#include <teacup/time.hpp>

#include <atomic>
#include <ctime>

namespace teacup {

/// Tells how much of a task's turns it has spent computing, and how much waiting for a free thread. Reading a
/// thread's clock is a system call, so the meter is off unless it is asked for. Only the task writes to it.
class WorkMeter {
 public:
  void turnOn() { isOn_ = true; }
  bool isOn() const { return isOn_; }

  /// The task gets a thread.
  void resume() {
    if (isOn_) resumedAt_ = threadTime();
  }
  /// The task gives its thread up.
  void pause() {
    if (isOn_) add(computing_, threadTime() - resumedAt_);
  }
  /// A wait has ended this long after its deadline.
  void noteLateWake(Duration lateness) {
    // Any timer is a little late, even if a thread is free.
    constexpr std::chrono::microseconds kUsual{100};
    if (lateness > kUsual) add(waitingForThread_, lateness - kUsual);
  }

  Duration computing() const { return computing_.load(std::memory_order_relaxed); }
  Duration waitingForThread() const { return waitingForThread_.load(std::memory_order_relaxed); }

 private:
  static Duration threadTime() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  static void add(std::atomic<Duration>& total, Duration more) {
    total.store(total.load(std::memory_order_relaxed) + more, std::memory_order_relaxed);
  }

  bool isOn_ = false;
  Duration resumedAt_{};
  std::atomic<Duration> computing_{};
  std::atomic<Duration> waitingForThread_{};
};

}  // namespace teacup
