#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "scheduling/chooser.hpp"
#include "scheduling/scheduler.hpp"
#include "scheduling/timer_queue.hpp"

namespace teacup {

/// Runs fibers one step at a time on the thread of whoever waits, with a virtual clock. A wait that takes more
/// steps than the limit throws TopologyStalledException.
class SimulatedScheduler final : public Scheduler {
 public:
  explicit SimulatedScheduler(const Simulation& simulation);

  TimePoint now() const override { return now_.load(std::memory_order_relaxed); }
  std::uint64_t nextSeed() override { return seeds_.next(); }
  std::vector<std::uint32_t> nameTasks(const TopologyLayout& layout) override;
  TimePoint afterRun() override;
  Duration workClock(TimePoint /*now*/) const override { return kRunLength * runs_; }
  Pacing pacing() const override;
  void attach(const std::weak_ptr<SimulatedTopology>& topology) override;
  void noteOutsideWake() override { chooser_.noteUnrepeatable(); }
  bool callerMayBlock() const override;
  std::shared_ptr<Fiber> spawn(FiberOptions options, TakeTurn takeTurn) override;

  bool await(const Condition& done, TimePoint deadline) override;
  void awaitIdle(const Condition& settle) override;
  void signal() override {}
  void stop() override { awaitIdle({}); }

  /// Runs one step of one executor. Returns false if none can run at this time.
  bool step();
  /// Returns false if the executors run out of work first.
  bool stepUntil(const Condition& done);
  /// Moves the clock, and runs all that becomes possible on the way.
  void advance(Duration length);
  /// If nothing can run, moves the clock to the next timer, but by no more than `most`. Returns false if no timer
  /// is set.
  bool skipIdleTime(Duration most);
  void pauseFaults(bool paused);
  Schedule schedule();
  /// No fiber runs while the caller holds this lock.
  std::unique_lock<std::mutex> holdStill() { return std::unique_lock(driver_); }
  std::uint64_t steps() const { return steps_.load(std::memory_order_relaxed); }

 private:
  class SimulatedFiber;

  /// A run takes this long on the work clock.
  static constexpr std::chrono::nanoseconds kRunLength{100};

  bool hasReadyFibers();
  void pollBoostIfIdle();
  TimePoint nextBoostDeadline();
  bool runNext(bool controlOnly);
  SimulatedFiber* takeReady(bool controlOnly, std::unique_lock<std::mutex>& lock);
  SimulatedFiber* takeExecutor(std::size_t place);
  SimulatedFiber* chooseMove(std::unique_lock<std::mutex>& lock);
  void runUntilIdle(TimePoint deadline);
  void onIdle();
  void moveClock(TimePoint to);
  void limitBusyTime(TimePoint deadline);
  bool jumpToTimer(TimePoint limit);
  void makeReady(SimulatedFiber& fiber);
  void checkLimit(std::uint64_t taken) const;

  std::uint64_t stepLimit_;
  EngineTuning tuning_;
  // These two are atomic only so that other threads may look.
  std::atomic<TimePoint> now_{};
  std::atomic<std::uint64_t> steps_{0};

  // This thread has run a fiber last. It orders nothing.
  std::atomic<std::thread::id> drivingThread_ = std::this_thread::get_id();

  std::mutex driver_;  // It is held while a fiber runs, and guards the members down to the next mutex.
  Random seeds_;
  Chooser chooser_;
  Random busyTimes_;
  std::int64_t runs_ = 0;
  std::int64_t executors_ = 0;
  TimePoint idleAt_;
  TimePoint waitDeadline_ = kNever;
  std::vector<std::weak_ptr<SimulatedTopology>> topologies_;
  SimulatedFiber* handedOver_ = nullptr;
  /// The first of Boost.Fiber's timed waits ends at this time, on both clocks.
  struct {
    std::chrono::steady_clock::time_point real;
    TimePoint simulated;
  } boostDeadline_;

  std::mutex mutex_;                        // Wakes come from any thread.
  std::vector<Chooser::Contender*> ready_;  // Each is a SimulatedFiber.
  std::deque<SimulatedFiber*> readyControl_;
  TimerQueue<SimulatedFiber> timers_;
};

}  // namespace teacup
