#pragma once

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

namespace teacup {

/// While it lives, the first SIGINT or SIGTERM runs `onFirst` on a thread of its own, and a second ends the
/// process.
class InterruptHandler {
 public:
  static constexpr int kExitCode = 130;

  explicit InterruptHandler(std::function<void()> onFirst) {
    signals = 0;
    sem_init(&bell, 0, 0);
    struct sigaction action {};
    action.sa_handler = [](int) {
      if (++signals > 1) ::_exit(kExitCode);
      sem_post(&bell);
    };
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &before_[i]);
    thread_ = std::thread([onFirst = std::move(onFirst)] {
      while (sem_wait(&bell) != 0) {
      }
      if (signals > 0) onFirst();
    });
  }
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler() {
    sem_post(&bell);
    if (thread_.joinable()) thread_.join();
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
  }

  static bool interrupted() { return signals > 0; }
  /// Until a signal has come and `onFirst` has returned.
  void await() { thread_.join(); }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM};
  // A signal handler can reach only what is static. The count is stored before the bell is rung.
  static inline std::atomic<int> signals{0};
  static inline sem_t bell{};

  std::array<struct sigaction, 2> before_{};
  std::thread thread_;
};

}  // namespace teacup
