#include "scheduling/simulated_scheduler.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "graph/layout.hpp"
#include "scheduling/fiber_runner.hpp"
#include "scheduling/fiber_thread.hpp"

namespace teacup {

class SimulatedScheduler::SimulatedFiber final : public Fiber, public Timed, public Chooser::Contender {
 public:
  SimulatedFiber(SimulatedScheduler& scheduler, const FiberOptions& options, TakeTurn takeTurn)
      : Fiber(scheduler),
        owner(scheduler),
        control(options.place == FiberOptions::Place::Control),
        taskNames(options.taskNames),
        runner(*this, options, std::move(takeTurn)) {
    if (control) return;
    priority = owner.chooser_.initialPriority();
    ++owner.executors_;
    ownName = owner.chooser_.numberOf("executor " + std::to_string(owner.executors_));
    name = ownName;
  }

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
  void park(TimePoint until) override { runner.park({until, Resume::OnThisThread}); }
  void setFirstTask(int task) override { name = task != 0 ? nameOf(task) : ownName; }
  std::size_t choose(std::size_t count, const DescribeAlternative& describe) override {
    return owner.chooser_.choose(count, [&](std::size_t place) { return stepOf(describe(place)); });
  }
  bool strikes(const FaultOccasion& occasion, double probability) override {
    Chooser::Occasion named{static_cast<std::uint32_t>(occasion.fault), nameOf(occasion.task), {}, occasion.stream};
    if (occasion.receiver != 0) named.receiver = nameOf(occasion.receiver);
    return owner.chooser_.strikes(named, probability);
  }
  std::uint32_t nameOf(int task) const { return taskNames[static_cast<std::size_t>(task)]; }
  Schedule::Step stepOf(const Alternative& alternative) const {
    Schedule::Step step{nameOf(alternative.task), alternative.event,
                        static_cast<std::uint32_t>(alternative.detail)};
    if (step.namesAnotherTask()) step.detail = nameOf(alternative.detail);
    return step;
  }
  using Fiber::makeCurrent;

  SimulatedScheduler& owner;
  bool control;
  std::span<const std::uint32_t> taskNames;
  std::uint32_t ownName = 0;
  FiberRunner runner;
  std::shared_ptr<SimulatedFiber> self;  // This keeps it alive until its fiber ends.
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
      tuning_.busyTime < Duration::zero()) {
    throw Error("a simulation's batches, runs and turns must be at least 1, and its busyTime not negative");
  }
}

Pacing SimulatedScheduler::pacing() const {
  return {.batchTuples = tuning_.batchTuples,
          .calls = tuning_.runCalls,
          .turn = tuning_.turnRuns == 1 ? Duration() : kRunLength * tuning_.turnRuns,
          .batchAge = kRunLength * tuning_.batchAgeRuns,
          .longestIdlePoll = {},
          .chaining = tuning_.chaining,
          .repeatable = true,
          .earlyCheckpoints = tuning_.busyTime != Duration::zero(),
          .unevenShuffles = tuning_.unevenShuffles,
          .singleMoves = tuning_.singleMoves};
}

std::vector<std::uint32_t> SimulatedScheduler::nameTasks(const TopologyLayout& layout) {
  const std::string topology(layout.conf().get(keys::kName, "").asString());
  std::vector<std::uint32_t> names(static_cast<std::size_t>(layout.taskCount()) + 1);
  for (const ComponentLayout& component : layout.components()) {
    for (std::size_t index = 0; index < component.tasks.size(); ++index) {
      const std::string name = topology + "/" + component.id + "[" + std::to_string(index) + "]";
      names[static_cast<std::size_t>(component.tasks[index])] = chooser_.numberOf(name);
    }
  }
  return names;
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

std::shared_ptr<Fiber> SimulatedScheduler::spawn(FiberOptions options, TakeTurn takeTurn) {
  auto fiber = std::make_shared<SimulatedFiber>(*this, options, std::move(takeTurn));
  fiber->self = fiber;
  return fiber;
}

void SimulatedScheduler::makeReady(SimulatedFiber& fiber) {
  fiber.parked = false;
  timers_.set(fiber, kNever);
  if (fiber.control) {
    readyControl_.push_back(&fiber);
  } else {
    ready_.push_back(&fiber);
  }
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
  SimulatedFiber* fiber = std::exchange(handedOver_, nullptr);
  if (fiber == nullptr) fiber = takeExecutor(chooser_.chooseExecutor(ready_));
  chooser_.noteTurn(*fiber);
  return fiber;
}

SimulatedScheduler::SimulatedFiber* SimulatedScheduler::takeExecutor(std::size_t place) {
  auto* fiber = static_cast<SimulatedFiber*>(ready_[place]);
  ready_.erase(ready_.begin() + static_cast<std::ptrdiff_t>(place));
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
  const auto placeOf = [this](Fiber* fiber) {
    return static_cast<std::size_t>(std::ranges::find(ready_, static_cast<SimulatedFiber*>(fiber)) -
                                    ready_.begin());
  };
  for (Move& move : moves) {
    const auto& fiber = static_cast<const SimulatedFiber&>(*move.fiber);
    move.possible &= placeOf(move.fiber) != ready_.size();
    move.taskName = fiber.nameOf(move.task);
    move.senderName = fiber.nameOf(move.sender);
  }
  // An executor that has no task yet, or none any more, goes first.
  for (std::size_t place = 0; place < ready_.size(); ++place) {
    const Fiber* fiber = static_cast<SimulatedFiber*>(ready_[place]);
    if (std::ranges::count(moves, fiber, &Move::fiber) == 0) return takeExecutor(place);
  }
  const std::size_t chosen = chooser_.chooseMove(moves);
  if (chosen == moves.size()) return nullptr;
  owners[chosen]->direct(moves[chosen]);
  return takeExecutor(placeOf(moves[chosen].fiber));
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

bool SimulatedScheduler::hasReadyFibers() {
  const std::scoped_lock lock(mutex_);
  return !ready_.empty() || !readyControl_.empty();
}

// The test's own fibers run only when the simulation is idle, and so do the wakes from the real clock and from
// other threads. The rounds are limited, because one of those fibers may yield for ever.
void SimulatedScheduler::pollBoostIfIdle() {
  constexpr int kMostRounds = 1000;
  FiberThread& thread = FiberThread::current();
  for (int round = 0; round < kMostRounds && thread.isDue() && !hasReadyFibers(); ++round) thread.poll();
}

// A timed wait of Boost.Fiber's gets a place among the timers by the time that it had left when it was first seen.
// Earlier timers then cost no real time, and a wait that is over before its deadline leaves the run repeatable.
TimePoint SimulatedScheduler::nextBoostDeadline() {
  const FiberThread& thread = FiberThread::current();
  const FiberThread::Time real = thread.nextPoll();
  if (!thread.hasWaitingFibers() || real == FiberThread::Time::max() || real == FiberThread::Time::min()) {
    return kNever;
  }
  if (real != boostDeadline_.real) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(real - std::chrono::steady_clock::now());
    boostDeadline_ = {real, after(now(), left)};
  }
  return boostDeadline_.simulated;
}

bool SimulatedScheduler::runNext(bool controlOnly) {
  if (!controlOnly) pollBoostIfIdle();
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
  const std::optional<Pause> pause = fiber->runner.run();
  SimulatedFiber::makeCurrent(outer);
  if (!pause) {
    fiber->self.reset();
    return true;
  }
  lock.lock();
  fiber->parked = true;
  if (fiber->notified || pause->until <= now()) {
    makeReady(*fiber);
  } else {
    timers_.set(*fiber, pause->until);
  }
  return true;
}

// Moves the clock to the next timer, or to `limit` if that comes first. Returns true if there is more to run.
bool SimulatedScheduler::jumpToTimer(TimePoint limit) {
  pollBoostIfIdle();
  {
    const std::scoped_lock lock(driver_, mutex_);
    if (!ready_.empty() || !readyControl_.empty()) return true;
    const TimePoint boostDeadline = nextBoostDeadline();
    const TimePoint next = std::min({timers_.earliest(), limit, boostDeadline});
    if (next == kNever) return false;
    moveClock(next);
    idleAt_ = now();
    if (next != boostDeadline) return !ready_.empty() || !readyControl_.empty();
    chooser_.noteUnrepeatable();
  }
  FiberThread::current().awaitPoll();
  return true;
}

void SimulatedScheduler::checkLimit(std::uint64_t taken) const {
  if (taken >= stepLimit_) {
    throw TopologyStalledException(text::cat("the simulation has reached its limit of ", stepLimit_, " steps"));
  }
}

bool SimulatedScheduler::await(const Condition& done, TimePoint deadline) {
  limitBusyTime(deadline);
  const std::uint64_t start = steps();
  while (!done()) {
    if (!runNext(false) && !jumpToTimer(deadline)) return done();
    checkLimit(steps() - start);
  }
  return true;
}

void SimulatedScheduler::awaitIdle(const Condition&) { runUntilIdle(kNever); }

void SimulatedScheduler::runUntilIdle(TimePoint deadline) {
  limitBusyTime(deadline);
  const std::uint64_t start = steps();
  while (runNext(false)) checkLimit(steps() - start);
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
  const std::uint64_t start = steps();
  while (!done()) {
    if (!step()) return done();
    checkLimit(steps() - start);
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
  bool hasTimer = false;
  {
    const std::scoped_lock lock(driver_, mutex_);
    hasTimer = std::min(timers_.earliest(), nextBoostDeadline()) != kNever;
  }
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
