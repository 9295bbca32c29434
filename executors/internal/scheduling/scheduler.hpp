#pragma once

#include <teacup/time.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scheduling/move.hpp"

namespace teacup {

class Scheduler;

enum class Waker {
  Busy,
  /// The caller is about to run out of work, so its thread can take the woken fiber next.
  Leaving,
};
enum class Resume { Anywhere, OnThisThread };

/// A fiber under a scheduler.
class Fiber {
 public:
  explicit Fiber(Scheduler& scheduler) : scheduler_(scheduler) {}
  virtual ~Fiber() = default;

  /// From any thread. A wake before a park makes that park return.
  virtual void wake(Waker waker) = 0;
  void wake() { wake(Waker::Busy); }

  // From another fiber, which is about to end its turn.
  /// If this one is parked and belongs on the caller's thread, keeps it from running until runNext().
  virtual bool tryClaim() = 0;
  virtual void runNext() = 0;

  // From the fiber itself.
  /// Until a wake or the deadline; it may return earlier. A deadline in the past lets the others have a turn.
  virtual void park(TimePoint deadline, Resume resume) = 0;
  /// One of `count` alternatives that could each come next.
  virtual std::size_t choose(std::size_t count) = 0;

  Scheduler& scheduler() const { return scheduler_; }
  /// The fiber that this thread is running, or null.
  static Fiber* current();

 protected:
  /// Returns the one before.
  static Fiber* makeCurrent(Fiber* fiber);

 private:
  Scheduler& scheduler_;
};

struct FiberOptions {
  enum class Place {
    Shared,
    OwnThread,
    /// Runs even while tasks, or other control fibers, hold their threads.
    Control,
  };
  Place place = Place::Control;
  /// The size of the shared pool; 0 for the cores that the process may use.
  int threads = 0;
  std::size_t stackBytes = std::size_t{8} << 20;
  /// Called now and then, from another thread, while the fiber holds its thread without a break; but not for
  /// OwnThread.
  std::function<void(Duration held)> onHeld = {};
  /// For a member of a chain, how far along it is, in [0, 1). Each thread gets one stretch of the chain.
  std::optional<double> placeInChain = {};
};

/// The parameters of the engine. Its lengths of time are on the scheduler's work clock.
struct Pacing {
  std::uint32_t batchTuples;
  /// The most calls of user code between two looks at the clock: a run.
  std::uint32_t calls;
  /// Zero for a single run.
  Duration turn;
  Duration batchAge;
  /// A spout that stays idle is polled less and less often, down to once in this time.
  Duration longestIdlePoll;
  bool chaining;
  /// Whether the order of all that happens must follow from the scheduler's choices alone.
  bool repeatable = false;
  /// See EngineTuning.
  bool version1Flow = false;
  /// Where simulated time passes while tasks work, a few tuples would still be over before the first checkpoint.
  bool earlyCheckpoints = false;
  bool unevenShuffles = false;
  bool singleMoves = false;
};

/// What a simulator asks about each topology, between its steps.
class SimulatedTopology {
 public:
  virtual ~SimulatedTopology() = default;
  /// Up to when the clock may move while tasks are busy.
  virtual TimePoint latestBusyTime() = 0;
  /// Asked when no fiber is ready: the task that has work all the same, or "".
  virtual std::string findUnnoticedWork() = 0;
  /// Adds what each task could do next.
  virtual void listMoves(std::vector<Move>& moves) = 0;
  /// Has the task's next turn make that move.
  virtual void direct(const Move& move) = 0;
};

/// The one seam for scheduling, time and chance.
class Scheduler {
 public:
  using Condition = std::function<bool()>;

  virtual ~Scheduler() = default;

  virtual TimePoint now() const = 0;
  /// The time at the end of a run of calls. In a simulation, this is what makes work take time.
  virtual TimePoint afterRun() = 0;
  /// The clock for pacing, given a fresh reading of now(). In a simulation it counts runs.
  virtual Duration workClock(TimePoint now) const = 0;
  virtual std::uint64_t nextSeed() = 0;
  /// Whether a fault with this probability strikes now.
  virtual bool strikes(double probability) = 0;
  virtual Pacing pacing() const = 0;
  /// The fiber is parked until its first wake, and must have ended before the scheduler is destroyed.
  virtual std::shared_ptr<Fiber> spawn(FiberOptions options, std::function<void()> body) = 0;

  virtual void attach(const std::weak_ptr<SimulatedTopology>& /*topology*/) {}
  /// Whether the fibers would go on running if the calling thread blocked.
  virtual bool callerMayBlock() const { return Fiber::current() == nullptr; }

  // From outside the fibers.
  /// False if the deadline came first, or if nothing can happen any more.
  virtual bool await(const Condition& done, TimePoint deadline) = 0;
  /// Until nothing can run without time passing. A scheduler that cannot see that for itself calls `settle`, which
  /// waits, until it returns true.
  virtual void awaitIdle(const Condition& settle) = 0;
  /// Has waiting callers test their conditions again. Hold no lock that a condition takes.
  virtual void signal() = 0;

  /// Waits for the fibers to end, and for the threads. Nothing may be spawned after it.
  virtual void stop() = 0;

  bool ownsCaller() const { return Fiber::current() != nullptr && &Fiber::current()->scheduler() == this; }
};

/// Real threads and the real clock.
std::unique_ptr<Scheduler> makeThreadScheduler();

}  // namespace teacup
