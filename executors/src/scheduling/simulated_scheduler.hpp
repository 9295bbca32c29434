#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "executors/src/scheduling/chooser.hpp"
#include "executors/src/scheduling/scheduler.hpp"
#include "executors/src/scheduling/timer_queue.hpp"

namespace teacup {

/// Runs strands one step at a time on the thread of whoever waits, with a virtual clock. A wait that takes more
/// steps than the limit throws TopologyStalledException.
class SimulatedScheduler final : public Scheduler {
 public:
  explicit SimulatedScheduler(const Simulation& simulation);

  TimePoint now() const override { return now_.load(std::memory_order_relaxed); }
  std::uint64_t nextSeed() override { return seeds_.next(); }
  bool strikes(double probability) override { return chooser_.strikes(probability); }
  Pacing pacing() const override {
    return {.batchTuples = 1, .calls = 1, .turn = {}, .batchAge = {}, .longestIdlePoll = {}};
  }
  std::shared_ptr<Strand> spawn(StrandOptions options, std::function<void()> body) override;

  bool await(const Condition& done, TimePoint deadline) override;
  void awaitIdle(const Condition& settle) override;
  void signal() override {}
  void stop() override { awaitIdle({}); }

  /// One step of one executor. False if none can run at this time.
  bool step();
  /// False if the executors run out of work first.
  bool stepUntil(const Condition& done);
  /// Moves the clock, and runs all that becomes possible on the way.
  void advance(Duration length);
  Schedule schedule();
  std::uint64_t steps() const { return steps_.load(std::memory_order_relaxed); }

 private:
  class SimulatedStrand;

  bool runNext(bool controlOnly);
  bool jumpToTimer(TimePoint limit);
  void makeReady(SimulatedStrand& strand);
  void checkLimit(std::uint64_t taken) const;

  std::uint64_t stepLimit_;
  std::atomic<TimePoint> now_{};  // Atomic, like the count of steps, only so that other threads may look.
  std::atomic<std::uint64_t> steps_{0};

  std::mutex driver_;  // Held while a strand runs, and guards the two below.
  Random seeds_;
  Chooser chooser_;

  std::mutex mutex_;  // Wakes come from any thread.
  std::vector<SimulatedStrand*> ready_;
  std::deque<SimulatedStrand*> readyControl_;
  TimerQueue<SimulatedStrand> timers_;
};

}  // namespace teacup
