#pragma once

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>
#include <thread>

namespace teacup {

/// While it lives, the first SIGINT or SIGTERM runs `onFirst` on a thread of its own, and a second ends the
/// process. Two at once count as one: `timeout` signals both its child and its process group.
class InterruptHandler {
 public:
  static constexpr int kExitCode = 130;

  explicit InterruptHandler(std::function<void()> onFirst) {
    firstAt = Clock::time_point{};
    sem_init(&bell, 0, 0);
    struct sigaction action {};
    action.sa_handler = [](int) {
      constexpr std::chrono::milliseconds kAtOnce{200};
      const Clock::time_point now = Clock::now();
      if (Clock::time_point first{}; firstAt.compare_exchange_strong(first, now)) {
        sem_post(&bell);
      } else if (now - first > kAtOnce) {
        ::_exit(kExitCode);
      }
    };
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &before_[i]);
    thread_ = std::thread([onFirst = std::move(onFirst)] {
      while (sem_wait(&bell) != 0) {
      }
      if (interrupted()) onFirst();
    });
  }
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler() {
    sem_post(&bell);
    if (thread_.joinable()) thread_.join();
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
  }

  static bool interrupted() { return firstAt.load() != Clock::time_point{}; }
  /// Until a signal has come and `onFirst` has returned.
  void await() { thread_.join(); }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::array kSignals = {SIGINT, SIGTERM};
  // A signal handler can reach only what is static. The time is stored before the bell is rung.
  static inline std::atomic<Clock::time_point> firstAt{};
  static inline sem_t bell{};

  std::array<struct sigaction, 2> before_{};
  std::thread thread_;
};

}  // namespace teacup
