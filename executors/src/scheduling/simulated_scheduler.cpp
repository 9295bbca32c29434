#include "scheduling/simulated_scheduler.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "scheduling/fiber_context.hpp"

namespace teacup {

class SimulatedScheduler::SimulatedFiber final : public Fiber, public Timed {
 public:
  SimulatedFiber(SimulatedScheduler& scheduler, const FiberOptions& options, std::function<void()> body)
      : Fiber(scheduler),
        owner(scheduler),
        control(options.place == FiberOptions::Place::Control),
        priority(control ? 0 : scheduler.chooser_.initialPriority()),
        context(options.stackBytes, std::move(body)) {}

  void wake(Waker) override {
    const std::scoped_lock lock(owner.mutex_);
    notified = true;
    if (parked) owner.makeReady(*this);
  }
  bool tryClaim() override {
    const std::scoped_lock lock(owner.mutex_);
    if (!parked || owner.handedOver_ != nullptr) return false;
    parked = false;
    owner.timers_.set(*this, kNever);
    return true;
  }
  void runNext() override { owner.handedOver_ = this; }
  void park(TimePoint until, Resume) override {
    parkUntil = until;
    context.suspend();
  }
  std::size_t choose(std::size_t count) override { return owner.chooser_.choose(count); }
  using Fiber::makeCurrent;

  SimulatedScheduler& owner;
  bool control;
  std::int64_t priority;
  FiberContext context;
  std::shared_ptr<SimulatedFiber> self;  // Keeps it alive until its fiber ends.
  TimePoint parkUntil = kNever;
  bool parked = true;
  bool notified = false;
};

SimulatedScheduler::SimulatedScheduler(const Simulation& simulation)
    : stepLimit_(simulation.stepLimit),
      tuning_(simulation.tuning),
      seeds_(simulation.seed ^ 0x5EED5EED5EED5EED),
      chooser_(simulation),
      busyTimes_(simulation.seed ^ 0xB057B057B057B057) {
  if (tuning_.batchTuples < 1 || tuning_.runCalls < 1 || tuning_.turnRuns < 1 ||
      tuning_.busyTime < Duration::zero())
    throw Error("a simulation's batches, runs and turns must be at least 1, and its busyTime not negative");
}

Pacing SimulatedScheduler::pacing() const {
  return {.batchTuples = tuning_.batchTuples,
          .calls = tuning_.runCalls,
          .turn = tuning_.turnRuns == 1 ? Duration() : kRunLength * tuning_.turnRuns,
          .batchAge = kRunLength * tuning_.batchAgeRuns,
          .longestIdlePoll = {},
          .chaining = tuning_.chaining,
          .repeatable = true,
          .version1Flow = tuning_.version1Flow,
          .earlyCheckpoints = tuning_.busyTime != Duration::zero(),
          .unevenShuffles = tuning_.unevenShuffles,
          .singleMoves = tuning_.singleMoves};
}

void SimulatedScheduler::attach(const std::weak_ptr<SimulatedTopology>& topology) {
  std::erase_if(topologies_, [](const auto& known) { return known.expired(); });
  topologies_.push_back(topology);
}

bool SimulatedScheduler::callerMayBlock() const {
  return Scheduler::callerMayBlock() &&
         drivingThread_.load(std::memory_order_relaxed) != std::this_thread::get_id();
}

// Without a limit for each busy spell, timers that cause work would keep the topology from ever falling idle.
TimePoint SimulatedScheduler::afterRun() {
  constexpr std::chrono::seconds kLongestBusySpell{3};
  ++runs_;
  if (tuning_.busyTime == Duration::zero()) return now();
  const auto length = std::min<Duration>(tuning_.busyTime, kLongestBusySpell) * busyTimes_.fraction();
  TimePoint until =
      std::min({now() + std::chrono::floor<Duration>(length), idleAt_ + kLongestBusySpell, waitDeadline_});
  for (const auto& known : topologies_) {
    if (const auto topology = known.lock()) until = std::min(until, topology->latestBusyTime());
  }
  const std::scoped_lock lock(mutex_);
  moveClock(until);
  return now();
}

void SimulatedScheduler::moveClock(TimePoint to) {
  now_.store(std::max(to, now()), std::memory_order_relaxed);
  while (SimulatedFiber* due = timers_.popDue(now())) makeReady(*due);
}

void SimulatedScheduler::limitBusyTime(TimePoint deadline) {
  const std::scoped_lock driving(driver_);
  waitDeadline_ = deadline;
}

std::shared_ptr<Fiber> SimulatedScheduler::spawn(FiberOptions options, std::function<void()> body) {
  auto fiber = std::make_shared<SimulatedFiber>(*this, options, std::move(body));
  fiber->self = fiber;
  return fiber;
}

void SimulatedScheduler::makeReady(SimulatedFiber& fiber) {
  fiber.parked = false;
  timers_.set(fiber, kNever);
  fiber.control ? readyControl_.push_back(&fiber) : ready_.push_back(&fiber);
}

SimulatedScheduler::SimulatedFiber* SimulatedScheduler::takeReady(bool controlOnly,
                                                                  std::unique_lock<std::mutex>& lock) {
  if (!readyControl_.empty()) {
    SimulatedFiber* first = readyControl_.front();
    readyControl_.pop_front();
    return first;
  }
  if (controlOnly) return nullptr;
  if (tuning_.singleMoves && handedOver_ == nullptr) handedOver_ = chooseMove(lock);
  if (ready_.empty() && handedOver_ == nullptr) return nullptr;
  steps_.store(steps() + 1, std::memory_order_relaxed);
  if (handedOver_ != nullptr) return std::exchange(handedOver_, nullptr);
  const auto chosen = ready_.begin() + static_cast<std::ptrdiff_t>(chooser_.chooseAmong(ready_));
  SimulatedFiber* fiber = *chosen;
  ready_.erase(chosen);
  return fiber;
}

// Takes the fiber out of those that are ready.
SimulatedScheduler::SimulatedFiber* SimulatedScheduler::chooseMove(std::unique_lock<std::mutex>& lock) {
  std::vector<Move> moves;
  std::vector<std::shared_ptr<SimulatedTopology>> owners;
  lock.unlock();
  for (const auto& known : topologies_) {
    if (const auto topology = known.lock()) {
      topology->listMoves(moves);
      owners.resize(moves.size(), topology);
    }
  }
  lock.lock();
  for (Move& move : moves) move.possible &= std::ranges::count(ready_, move.fiber) != 0;
  // An executor that has no task yet, or none any more.
  auto chosen = std::ranges::find_if(
      ready_, [&](Fiber* fiber) { return std::ranges::count(moves, fiber, &Move::fiber) == 0; });
  if (chosen == ready_.end()) {
    const std::size_t place = chooser_.chooseMove(moves);
    if (place == moves.size()) return nullptr;
    owners[place]->direct(moves[place]);
    chosen = std::ranges::find(ready_, moves[place].fiber);
  }
  SimulatedFiber* fiber = *chosen;
  ready_.erase(chosen);
  return fiber;
}

void SimulatedScheduler::onIdle() {
  idleAt_ = now();
  if (!tuning_.checksIdle) return;
  for (const auto& known : topologies_) {
    const auto topology = known.lock();
    const std::string unnoticed = topology ? topology->findUnnoticedWork() : "";
    if (unnoticed.empty()) continue;
    tuning_.checksIdle = false;  // The cluster still has to shut down.
    throw Error(text::cat("a bug in Teacup: no executor is ready to run, but ", unnoticed));
  }
}

bool SimulatedScheduler::runNext(bool controlOnly) {
  const std::scoped_lock driving(driver_);
  drivingThread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  std::unique_lock lock(mutex_);
  SimulatedFiber* fiber = takeReady(controlOnly, lock);
  if (fiber == nullptr) {
    lock.unlock();
    if (!controlOnly) onIdle();
    return false;
  }
  fiber->notified = false;
  lock.unlock();

  Fiber* outer = SimulatedFiber::makeCurrent(fiber);
  const bool alive = fiber->context.resume();
  SimulatedFiber::makeCurrent(outer);
  if (!alive) {
    fiber->self.reset();
    return true;
  }
  lock.lock();
  fiber->parked = true;
  if (fiber->notified || fiber->parkUntil <= now()) {
    makeReady(*fiber);
  } else {
    timers_.set(*fiber, fiber->parkUntil);
  }
  return true;
}

// Moves the clock to the next timer, or to `limit` if that comes first. True if there is more to run.
bool SimulatedScheduler::jumpToTimer(TimePoint limit) {
  const std::scoped_lock lock(driver_, mutex_);
  if (!ready_.empty() || !readyControl_.empty()) return true;
  const TimePoint next = std::min(timers_.earliest(), limit);
  if (next == kNever) return false;
  moveClock(next);
  idleAt_ = now();
  return !ready_.empty() || !readyControl_.empty();
}

void SimulatedScheduler::checkLimit(std::uint64_t taken) const {
  if (taken >= stepLimit_)
    throw TopologyStalledException(text::cat("the simulation has reached its limit of ", stepLimit_, " steps"));
}

bool SimulatedScheduler::await(const Condition& done, TimePoint deadline) {
  limitBusyTime(deadline);
  for (const std::uint64_t start = steps(); !done(); checkLimit(steps() - start)) {
    if (!runNext(false) && !jumpToTimer(deadline)) return done();
  }
  return true;
}

void SimulatedScheduler::awaitIdle(const Condition&) { runUntilIdle(kNever); }

void SimulatedScheduler::runUntilIdle(TimePoint deadline) {
  limitBusyTime(deadline);
  for (const std::uint64_t start = steps(); runNext(false);) checkLimit(steps() - start);
}

bool SimulatedScheduler::step() {
  const auto runControl = [this] {
    while (runNext(true)) {
    }
  };
  limitBusyTime(kNever);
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
    runUntilIdle(target);
  } while (jumpToTimer(target));
}

bool SimulatedScheduler::skipIdleTime(Duration most) {
  std::unique_lock lock(mutex_);
  const bool hasTimer = timers_.earliest() != kNever;
  lock.unlock();
  jumpToTimer(after(now(), most));
  return hasTimer;
}

void SimulatedScheduler::pauseFaults(bool paused) {
  const std::scoped_lock driving(driver_);
  chooser_.pauseFaults(paused);
}

Schedule SimulatedScheduler::schedule() {
  const std::scoped_lock driving(driver_);
  return chooser_.recorded();
}

}  // namespace teacup
