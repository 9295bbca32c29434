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
    firstSignalAt = Clock::time_point{};
    sem_init(&signalled, 0, 0);
    struct sigaction action {};
    action.sa_handler = [](int) {
      constexpr std::chrono::milliseconds kAtOnce{200};
      const Clock::time_point now = Clock::now();
      Clock::time_point first{};
      const bool isFirst = firstSignalAt.compare_exchange_strong(first, now);
      if (isFirst) {
        sem_post(&signalled);
      } else if (now - first > kAtOnce) {
        ::_exit(kExitCode);
      }
    };
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previousActions_[i]);
    thread_ = std::thread([onFirst = std::move(onFirst)] {
      while (sem_wait(&signalled) != 0) {
      }
      if (interrupted()) onFirst();
    });
  }
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler() {
    sem_post(&signalled);
    if (thread_.joinable()) thread_.join();
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previousActions_[i], nullptr);
  }

  static bool interrupted() { return firstSignalAt.load() != Clock::time_point{}; }
  /// Waits until a signal has come and `onFirst` has returned.
  void await() { thread_.join(); }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::array kSignals = {SIGINT, SIGTERM};
  // A signal handler can reach only what is static. The time is stored before the semaphore is posted.
  static inline std::atomic<Clock::time_point> firstSignalAt{};
  static inline sem_t signalled{};

  std::array<struct sigaction, 2> previousActions_{};
  std::thread thread_;
};

}  // namespace teacup
