#pragma once

#include <teacup/time.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace teacup {

class Scheduler;

/// A fiber under a scheduler.
class Strand {
 public:
  enum class Waker {
    Busy,
    /// The caller is about to run out of work, so its thread can take this strand next.
    Leaving,
  };
  enum class Resume { Anywhere, OnThisThread };

  explicit Strand(Scheduler& scheduler) : scheduler_(scheduler) {}
  virtual ~Strand() = default;

  /// From any thread. A wake before a park makes that park return.
  virtual void wake(Waker waker) = 0;
  void wake() { wake(Waker::Busy); }

  // From the strand itself.
  /// Until a wake or the deadline; it may return earlier. A deadline in the past lets the others have a turn.
  virtual void park(TimePoint deadline, Resume resume) = 0;
  /// One of `count` alternatives that could each come next.
  virtual std::size_t choose(std::size_t count) = 0;

  Scheduler& scheduler() const { return scheduler_; }
  /// The strand that this thread is running, or null.
  static Strand* current();

 protected:
  /// Returns the one before.
  static Strand* makeCurrent(Strand* strand);

 private:
  Scheduler& scheduler_;
};

struct StrandOptions {
  enum class Place {
    Shared,
    OwnThread,
    /// Runs even while tasks hold every shared thread.
    Control,
  };
  Place place = Place::Control;
  /// The size of the shared pool; 0 for the cores that the process may use.
  int threads = 0;
  std::size_t stackBytes = std::size_t{1} << 20;
  /// Called now and then, from another thread, while the strand holds a shared thread without a break.
  std::function<void(Duration held)> onHeld = {};
};

/// How much a task does at a stretch.
struct Pacing {
  std::uint32_t batchTuples;
  /// Calls of user code between two looks at the clock.
  std::uint32_t calls;
  /// Zero for a single piece of work.
  Duration turn;
  Duration batchAge;
  /// A spout that stays idle is polled less and less often, down to once in this time.
  Duration longestIdlePoll;
};

/// The one seam for scheduling, time and chance.
class Scheduler {
 public:
  using Condition = std::function<bool()>;

  virtual ~Scheduler() = default;

  virtual TimePoint now() const = 0;
  virtual std::uint64_t nextSeed() = 0;
  /// Whether a fault with this probability strikes now.
  virtual bool strikes(double probability) = 0;
  virtual Pacing pacing() const = 0;
  /// The strand is parked until its first wake, and must have ended before the scheduler is destroyed.
  virtual std::shared_ptr<Strand> spawn(StrandOptions options, std::function<void()> body) = 0;

  // From outside the strands.
  /// False if the deadline came first, or if nothing can happen any more.
  virtual bool await(const Condition& done, TimePoint deadline) = 0;
  /// Until nothing can run without time passing. A scheduler that cannot see that for itself calls `settle`, which
  /// waits, until it returns true.
  virtual void awaitIdle(const Condition& settle) = 0;
  /// Has waiting callers test their conditions again. Hold no lock that a condition takes.
  virtual void signal() = 0;

  /// Waits for the strands to end, and for the threads. Nothing may be spawned after it.
  virtual void stop() = 0;

  bool ownsCaller() const { return Strand::current() != nullptr && &Strand::current()->scheduler() == this; }
};

}  // namespace teacup
