#pragma once

#include <condition_variable>
#include <map>

#include "scheduling/thread_pool.hpp"

namespace teacup {

/// Real threads and the real clock.
class ThreadScheduler final : public Scheduler {
 public:
  ThreadScheduler();
  ~ThreadScheduler() override { stop(); }

  TimePoint now() const override { return epoch_ + std::chrono::steady_clock::now().time_since_epoch(); }
  TimePoint afterRun() override { return now(); }
  Duration workClock(TimePoint now) const override { return now.time_since_epoch(); }
  std::uint64_t nextSeed() override;
  bool strikes(double /*probability*/) override { return false; }
  Pacing pacing() const override;
  std::shared_ptr<Fiber> spawn(FiberOptions options, std::function<void()> body) override;

  bool await(const Condition& done, TimePoint deadline) override;
  void awaitIdle(const Condition& settle) override {
    while (!settle()) {
    }
  }
  void signal() override;
  void stop() override;

 private:
  ThreadPool& sharedPool(int threads);
  void watch();

  TimePoint epoch_;
  std::atomic<std::uint64_t> seeds_;
  std::mutex waitersMutex_;
  std::condition_variable changed_;

  std::mutex poolsMutex_;
  std::map<int, std::unique_ptr<ThreadPool>>
      pools_;  // Topologies that ask for the same number of threads share them.
  std::shared_ptr<Fiber> watchdog_;
  std::atomic<bool> stopping_{false};
  std::unique_ptr<ThreadPool> control_;
  std::once_flag stopped_;
};

}  // namespace teacup
