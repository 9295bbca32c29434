#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "scheduling/scheduler.hpp"
#include "scheduling/timer_queue.hpp"

namespace teacup {

/// Runs fibers on up to a fixed number of threads. Each thread has its own ready queue and steals when that is
/// empty; the pool's one lock is taken only to sleep and to wake a sleeper.
class ThreadPool {
 public:
  ThreadPool(Scheduler& scheduler, std::size_t threads);
  /// Waits for its fibers to end.
  ~ThreadPool();

  std::shared_ptr<Fiber> spawn(FiberOptions options, TakeTurn takeTurn);
  /// Returns whether every fiber has ended.
  bool isEmpty() {
    const std::scoped_lock lock(mutex_);
    return alive_ == 0;
  }
  /// Calls onHeld for each fiber that has run without a break since the last inspection.
  void inspect(TimePoint now);

 private:
  class PoolFiber;
  struct Lane;

  void serve(Lane& lane);
  PoolFiber* take(Lane& lane);
  void runOnce(Lane& lane, PoolFiber& fiber);
  void enqueue(PoolFiber& fiber, Waker waker);
  bool tryClaim(PoolFiber& fiber);
  void runNext(PoolFiber& fiber);
  void arm(PoolFiber& fiber, TimePoint deadline);
  void expectTimerBy(TimePoint deadline);
  void fireTimers();
  void fireFirstTimer(Lane& lane, TimePoint now);
  bool hasWorkFor(const Lane& lane) const;
  template <class Condition>
  bool spin(Duration longest, const Condition& done) const;
  bool sleep(Lane& lane);
  void wakeSleeper(Lane* preferred, bool orAnother);
  void markAwake(Lane& lane);

  Scheduler& scheduler_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::atomic<std::size_t> started_{0};  // Release publishes the lanes below it.
  // This is sequentially consistent with the lanes' counts: a thread going to sleep sees the work, or its sender
  // sees it.
  std::atomic<std::size_t> sleepers_{0};
  std::atomic<TimePoint> earliest_{kNever};          // No timer of any lane is due before this.
  std::atomic<TimePoint> firstSleeperWake_{kNever};  // This is the first time at which a sleeper wakes by itself.

  std::mutex mutex_;
  std::size_t spawned_ = 0;
  std::size_t alive_ = 0;
  bool stopping_ = false;
};

}  // namespace teacup
