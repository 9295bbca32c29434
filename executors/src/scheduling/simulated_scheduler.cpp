#include "executors/src/scheduling/simulated_scheduler.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "executors/src/scheduling/fiber.hpp"

namespace teacup {

class SimulatedScheduler::SimulatedStrand final : public Strand, public Timed {
 public:
  SimulatedStrand(SimulatedScheduler& scheduler, const StrandOptions& options, std::function<void()> body)
      : Strand(scheduler),
        owner(scheduler),
        control(options.place == StrandOptions::Place::Control),
        priority(control ? 0 : scheduler.chooser_.initialPriority()),
        fiber(options.stackBytes, std::move(body)) {}

  void wake(Waker) override {
    const std::scoped_lock lock(owner.mutex_);
    notified = true;
    if (parked) owner.makeReady(*this);
  }
  void park(TimePoint until, Resume) override {
    parkUntil = until;
    fiber.suspend();
  }
  std::size_t choose(std::size_t count) override { return owner.chooser_.choose(count); }
  using Strand::makeCurrent;

  SimulatedScheduler& owner;
  bool control;
  std::int64_t priority;
  Fiber fiber;
  std::shared_ptr<SimulatedStrand> self;  // Keeps it alive until its fiber ends.
  TimePoint parkUntil = kNever;
  bool parked = true;
  bool notified = false;
};

SimulatedScheduler::SimulatedScheduler(const Simulation& simulation)
    : stepLimit_(simulation.stepLimit), seeds_(simulation.seed ^ 0x5EED5EED5EED5EED), chooser_(simulation) {}

std::shared_ptr<Strand> SimulatedScheduler::spawn(StrandOptions options, std::function<void()> body) {
  auto strand = std::make_shared<SimulatedStrand>(*this, options, std::move(body));
  strand->self = strand;
  return strand;
}

void SimulatedScheduler::makeReady(SimulatedStrand& strand) {
  strand.parked = false;
  timers_.set(strand, kNever);
  strand.control ? readyControl_.push_back(&strand) : ready_.push_back(&strand);
}

bool SimulatedScheduler::runNext(bool controlOnly) {
  const std::scoped_lock driving(driver_);
  std::unique_lock lock(mutex_);
  SimulatedStrand* strand = nullptr;
  if (!readyControl_.empty()) {
    strand = readyControl_.front();
    readyControl_.pop_front();
  } else if (!controlOnly && !ready_.empty()) {
    const auto chosen = ready_.begin() + static_cast<std::ptrdiff_t>(chooser_.chooseAmong(ready_));
    strand = *chosen;
    ready_.erase(chosen);
    steps_.store(steps() + 1, std::memory_order_relaxed);
  } else {
    return false;
  }
  strand->notified = false;
  lock.unlock();

  Strand* outer = SimulatedStrand::makeCurrent(strand);
  const bool alive = strand->fiber.resume();
  SimulatedStrand::makeCurrent(outer);
  if (!alive) {
    strand->self.reset();
    return true;
  }
  lock.lock();
  strand->parked = true;
  if (strand->notified || strand->parkUntil <= now()) {
    makeReady(*strand);
  } else {
    timers_.set(*strand, strand->parkUntil);
  }
  return true;
}

// Moves the clock to the next timer, or to `limit` if that comes first. True if there is more to run.
bool SimulatedScheduler::jumpToTimer(TimePoint limit) {
  const std::scoped_lock lock(driver_, mutex_);
  if (!ready_.empty() || !readyControl_.empty()) return true;
  const TimePoint next = std::min(timers_.earliest(), limit);
  if (next == kNever) return false;
  now_.store(std::max(next, now()), std::memory_order_relaxed);
  while (SimulatedStrand* due = timers_.popDue(now())) makeReady(*due);
  return !ready_.empty() || !readyControl_.empty();
}

void SimulatedScheduler::checkLimit(std::uint64_t taken) const {
  if (taken >= stepLimit_)
    throw TopologyStalledException(text::cat("the simulation has reached its limit of ", stepLimit_, " steps"));
}

bool SimulatedScheduler::await(const Condition& done, TimePoint deadline) {
  for (const std::uint64_t start = steps(); !done(); checkLimit(steps() - start)) {
    if (!runNext(false) && !jumpToTimer(deadline)) return done();
  }
  return true;
}

void SimulatedScheduler::awaitIdle(const Condition&) {
  for (const std::uint64_t start = steps(); runNext(false);) checkLimit(steps() - start);
}

bool SimulatedScheduler::step() {
  const auto runControl = [this] {
    while (runNext(true)) {
    }
  };
  runControl();
  const bool ran = runNext(false);
  runControl();
  return ran;
}

bool SimulatedScheduler::stepUntil(const Condition& done) {
  for (const std::uint64_t start = steps(); !done(); checkLimit(steps() - start)) {
    if (!step()) return done();
  }
  return true;
}

void SimulatedScheduler::advance(Duration length) {
  const TimePoint target = after(now(), length);
  do {
    awaitIdle({});
  } while (jumpToTimer(target));
}

Schedule SimulatedScheduler::schedule() {
  const std::scoped_lock driving(driver_);
  return chooser_.recorded();
}

}  // namespace teacup
