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

class DrivenFiber;
class FiberOwner;
class Scheduler;
class TopologyLayout;

enum class Waker {
  Busy,
  /// The caller is about to run out of work, so its thread can take the woken fiber next.
  Leaving,
};
enum class Resume { Anywhere, OnThisThread };

/// A fiber gives up its thread until a wake or the deadline, although it may go on earlier. A deadline in the past
/// only lets the others have a turn.
struct Pause {
  TimePoint until = kNever;
  Resume resume = Resume::Anywhere;
};
/// What a fiber does, again and again. It returns the pause before its next turn, or nothing after its last.
using TakeTurn = std::function<std::optional<Pause>()>;

/// Looks after an executor while user code keeps its fiber waiting inside Boost.Fiber. The scheduler makes these
/// calls in the fiber's place and on its own stack, so they must not park.
class BoostWaits {
 public:
  struct Verdict {
    /// The scheduler asks again at this time, if no wake comes first. It is empty if the executor can run.
    std::optional<TimePoint> waitsUntil = {};
    /// This says whether the waiting fiber is given up, so that the next turn begins in a new one.
    bool abandons = false;
  };

  virtual ~BoostWaits() = default;
  /// Returns when to call whileWaiting(), if no wake comes first.
  virtual TimePoint beginWait() = 0;
  virtual Verdict whileWaiting(DrivenFiber& fiber) = 0;
  /// Does what FiberOwner::adopt does.
  virtual FiberOwner* adopt(const std::shared_ptr<DrivenFiber>& child) = 0;
};

/// One thing that a task could do next. It is a Schedule::Step with task ids in place of names.
struct Alternative {
  int task;
  Schedule::Event event;
  int detail = 0;
};
using DescribeAlternative = std::function<Alternative(std::size_t place)>;

/// A chance for one fault to strike. It is a Schedule::Strike with task ids in place of names.
struct FaultOccasion {
  std::size_t fault;
  int task;
  /// This is 0 for a call.
  int receiver;
  std::string_view stream;
};

/// A fiber under a scheduler.
class Fiber {
 public:
  explicit Fiber(Scheduler& scheduler) : scheduler_(scheduler) {}
  virtual ~Fiber() = default;

  /// Any thread may call this. A wake before a park makes that park return.
  virtual void wake(Waker waker) = 0;
  void wake() { wake(Waker::Busy); }

  /// A control fiber calls this. A simulation records an executor's turns under its first task, or 0 if it has
  /// none.
  virtual void setFirstTask(int /*task*/) {}

  // Another fiber calls these when it is about to end its turn.
  /// If this one is parked and belongs on the caller's thread, keeps it from running until runNext().
  virtual bool tryClaim() = 0;
  virtual void runNext() = 0;

  // Only the fiber itself calls these.
  /// Makes a Pause in the middle of a turn. A pool keeps the fiber on its thread.
  virtual void park(TimePoint deadline) = 0;
  /// Chooses one of `count` things that a task could each do next. Only a simulation calls `describe`.
  virtual std::size_t choose(std::size_t count, const DescribeAlternative& describe) = 0;
  /// Returns whether a fault with this probability strikes now.
  virtual bool strikes(const FaultOccasion& /*occasion*/, double /*probability*/) { return false; }

  Scheduler& scheduler() const { return scheduler_; }
  /// Returns the fiber that this thread is running, or null.
  static Fiber* current();

 protected:
  /// Returns the fiber that was current before.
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
  /// This is the size of the shared pool, where 0 stands for the cores that the process may use.
  int threads = 0;
  std::size_t stackBytes = std::size_t{8} << 20;
  /// This is called now and then, from another thread, while the fiber holds its thread without a break; but not
  /// for OwnThread.
  std::function<void(Duration held)> onHeld = {};
  /// For a member of a chain, this says how far along it is, in [0, 1). Each thread gets one stretch of the chain.
  std::optional<double> placeInChain = {};
  /// For an executor, this is what Scheduler::nameTasks has returned for its topology. It must outlive the fiber's
  /// turns.
  std::span<const std::uint32_t> taskNames = {};
  /// Without it, a wait inside Boost.Fiber simply lasts until it is over. It must outlive the fiber's turns.
  BoostWaits* waits = nullptr;
};

/// The parameters of the engine. Its lengths of time are on the scheduler's work clock.
struct Pacing {
  std::uint32_t batchTuples;
  /// A run makes at most this many calls of user code between two looks at the clock.
  std::uint32_t calls;
  /// If this is zero, a turn is a single run.
  Duration turn;
  Duration batchAge;
  /// A spout that stays idle is polled less and less often, down to once in this time.
  Duration longestIdlePoll;
  bool chaining;
  /// This says whether the order of all that happens must follow from the scheduler's choices alone.
  bool repeatable = false;
  /// Where simulated time passes while tasks work, a few tuples would still be over before the first checkpoint.
  bool earlyCheckpoints = false;
  bool unevenShuffles = false;
  bool singleMoves = false;
};

/// On real threads, an executor that has more to do keeps its thread for this long while others wait for one.
constexpr std::chrono::microseconds kTurnOnAThread{500};

/// What a simulator asks about each topology, between its steps.
class SimulatedTopology {
 public:
  virtual ~SimulatedTopology() = default;
  /// Returns the time up to which the clock may move while tasks are busy.
  virtual TimePoint latestBusyTime() = 0;
  /// This is asked when no fiber is ready. It returns the task that has work all the same, or "".
  virtual std::string findUnnoticedWork() = 0;
  /// Adds what each task could do next.
  virtual void listMoves(std::vector<Move>& moves) = 0;
  /// Has the task's next turn make that move.
  virtual void direct(const Move& move) = 0;
};

struct ClockReading {
  TimePoint now;
  /// The process has been stopped for this long so far, as by SIGSTOP or a debugger.
  Duration stopped = {};

  TimePoint runningTime() const { return now - stopped; }
};

/// The one seam for scheduling, time and chance.
class Scheduler {
 public:
  using Condition = std::function<bool()>;

  virtual ~Scheduler() = default;

  virtual TimePoint now() const = 0;
  /// It may take a lock, so it is not for the path of a tuple.
  virtual ClockReading readClock() const { return {now()}; }
  /// Reads a clock that stands still while the process is stopped. A deadline whose passing is a failure belongs on
  /// this clock.
  TimePoint runningTime() const { return readClock().runningTime(); }
  /// Returns what now() will be at that running time, unless the process is stopped again.
  TimePoint whenRunningTimeIs(TimePoint time) const { return after(time, readClock().stopped); }
  /// Returns the time at the end of a run of calls. In a simulation, this is what makes work take time.
  virtual TimePoint afterRun() = 0;
  /// Returns the clock for pacing, given a fresh reading of now(). In a simulation it counts runs.
  virtual Duration workClock(TimePoint now) const = 0;
  virtual std::uint64_t nextSeed() = 0;
  /// A control fiber calls this. A simulation returns the number that its schedule has for each task's name, by
  /// task id.
  virtual std::vector<std::uint32_t> nameTasks(const TopologyLayout& /*layout*/) { return {}; }
  virtual Pacing pacing() const = 0;
  /// The fiber is parked until its first wake, and must have ended before the scheduler is destroyed.
  virtual std::shared_ptr<Fiber> spawn(FiberOptions options, TakeTurn takeTurn) = 0;

  /// A fiber calls this when the real clock or another thread has ended a wait, which no schedule can repeat.
  virtual void noteOutsideWake() {}
  virtual void attach(const std::weak_ptr<SimulatedTopology>& /*topology*/) {}
  /// Returns whether the fibers would go on running if the calling thread blocked.
  virtual bool callerMayBlock() const { return Fiber::current() == nullptr; }

  // These are called from outside the fibers.
  /// False if the deadline came first, or if nothing can happen any more. A stop of the process puts the deadline
  /// off.
  virtual bool await(const Condition& done, TimePoint deadline) = 0;
  /// Waits until nothing can run without time passing. A scheduler that cannot see that for itself calls `settle`,
  /// which waits, until it returns true.
  virtual void awaitIdle(const Condition& settle) = 0;
  /// Has waiting callers test their conditions again. Hold no lock that a condition takes.
  virtual void signal() = 0;

  /// Waits for the fibers to end, and for the threads. Nothing may be spawned after it.
  virtual void stop() = 0;

  bool ownsCaller() const { return Fiber::current() != nullptr && &Fiber::current()->scheduler() == this; }
};

/// The scheduler that this makes uses real threads and the real clock.
std::unique_ptr<Scheduler> makeThreadScheduler();

}  // namespace teacup
