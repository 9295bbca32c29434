#pragma once

#include <teacup/time.hpp>

#include <ctime>

#include "tracing/single_writer_count.hpp"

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
    if (isOn_) computingNanos_.add(nanosOf(threadTime() - resumedAt_));
  }
  /// A wait has ended this long after its deadline.
  void noteLateWake(Duration lateness) {
    // Any timer is a little late, even if a thread is free.
    constexpr std::chrono::microseconds kUsual{100};
    if (lateness > kUsual) waitingNanos_.add(nanosOf(lateness - kUsual));
  }

  Duration computing() const { return Duration(computingNanos_.get()); }
  Duration waitingForThread() const { return Duration(waitingNanos_.get()); }

 private:
  static Duration threadTime() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  static std::uint64_t nanosOf(Duration time) { return static_cast<std::uint64_t>(time.count()); }

  bool isOn_ = false;
  Duration resumedAt_{};
  SingleWriterCount computingNanos_;
  SingleWriterCount waitingNanos_;
};

}  // namespace teacup
