#include "tasks/executor.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "tracing/fatal_events.hpp"

namespace teacup {
namespace {

std::int64_t stackBytesOf(const ComponentLayout& component) {
  return keys::setting(*component.conf, keys::kStackSize).asLong() << 10;
}

}  // namespace

StackDemand Executor::demandOf(const ComponentLayout& component) {
  constexpr std::int64_t kStackOfAThread = 8 << 20;
  const std::int64_t threads = component.hasOwnThreads() ? 1 : 0;
  return {1 + threads, stackBytesOf(component) + threads * kStackOfAThread};
}

void Executor::spawn(std::function<void()> onExit) {
  const Config& conf = *component_.conf;
  const Duration limit = std::chrono::milliseconds(keys::setting(conf, keys::kWatchdog).asLong());
  const ChainLink* chain = environment_.network.chainLink(component_.tasks.front());
  fiber_ = environment_.scheduler.spawn(
      {.place = component_.hasOwnThreads() ? FiberOptions::Place::OwnThread : FiberOptions::Place::Shared,
       .threads = static_cast<int>(conf.get(keys::kThreads, 0).asLong()),
       .stackBytes = static_cast<std::size_t>(stackBytesOf(component_)),
       .onHeld = [self = shared_from_this(), limit](Duration held) { self->onHeld(held, limit); },
       .placeInChain = chain != nullptr ? std::optional(chain->place) : std::nullopt,
       .taskNames = environment_.taskNames,
       .waits = this},
      [self = shared_from_this(), onExit = std::move(onExit)] {
        const std::optional<Pause> pause = self->takeTurn();
        if (!pause) onExit();
        return pause;
      });
  inbox_.fiber = fiber_.get();
}

void Executor::notify() {
  if (!unsettled_) {
    unsettled_ = true;
    ++assignments_.unsettled;
  }
  hasOrders_ = true;
  fiber_->wake();
}

void Executor::assign(ExecutorRange range) {
  if (wanted_ == range) return;
  wanted_ = range;
  fiber_->setFirstTask(range == ExecutorRange::none() ? 0 : range.firstTask);
  notify();
}

void Executor::receive(Task& task) {
  assignments_.isHeld[static_cast<std::size_t>(task.id())] = true;
  task.mailbox().signal().connect(&inbox_);
  arrivals_.push_back(&task);
  if (arrivals_.size() == 1) notify();
}

void Executor::exit() {
  exiting_ = true;
  fiber_->wake();
}

std::optional<Pause> Executor::takeTurn() {
  if (exiting_.load()) {
    const std::scoped_lock noInspection(watchdogMutex_);
    return std::nullopt;
  }
  followOrders();
  const TimePoint next = giveTurn(*Fiber::current());
  return Pause{next, tasksWithFibers_.empty() ? Resume::Anywhere : Resume::OnThisThread};
}

BoostWaits::Verdict Executor::whileWaiting(DrivenFiber& fiber) {
  Task& task = *running_.load();
  const Verdict verdict = task.serveBoostWait(fiber);
  if (verdict.abandons) endTurnOf(task, environment_.scheduler.now());
  return verdict;
}

void Executor::endTurnOf(Task& task, TimePoint start) {
  if (task.hasFibers()) {
    tasksWithFibers_.insert(&task);
  } else {
    tasksWithFibers_.erase(&task);
  }
  running_.store(nullptr, std::memory_order_release);
  roster_->review(task.id(), start);
}

void Executor::followOrders() {
  Task* inCall = running_.load(std::memory_order_relaxed);
  if (!hasOrders_.load() && (leaving_ == nullptr || leaving_ == inCall)) return;
  const std::scoped_lock lock(assignments_.mutex);
  hasOrders_ = false;
  std::vector<Task*> unplaced = std::exchange(arrivals_, {});
  if (leaving_ != nullptr) {
    unplaced.push_back(leaving_);
    leaving_ = nullptr;
  }
  if (wanted_ != roster_->range()) {
    std::ranges::copy(roster_->tasks(), std::back_inserter(unplaced));
    roster_ = std::make_unique<TaskRoster>(wanted_, inbox_);
  }
  const TimePoint now = environment_.scheduler.now();
  for (Task* task : unplaced) {
    if (wanted_.contains(task->id())) {
      roster_->add(*task, now);
    } else if (task == inCall) {
      leaving_ = task;
    } else {
      tasksWithFibers_.erase(task);
      assignments_.ofTask[static_cast<std::size_t>(task->id())]->receive(*task);
    }
  }
  if (leaving_ != nullptr || !unsettled_) return;
  unsettled_ = false;
  --assignments_.unsettled;
  environment_.commandDone();
}

Task& Executor::chooseTask(Fiber& fiber, std::size_t due) {
  if (roster_->range().size() == 1) return roster_->nthDue(0);
  const auto describe = [this](std::size_t rank) {
    return Alternative{roster_->range().firstTask, Schedule::Event::Serve, roster_->nthDue(rank).id()};
  };
  return roster_->nthDue(fiber.choose(due, describe));
}

// Gives one task a turn. Returns the time at which the next turn is due.
TimePoint Executor::giveTurn(Fiber& fiber) {
  const TimePoint now = environment_.scheduler.now();
  const std::size_t due = roster_->countDue(now);
  if (due == 0) return roster_->nextDeadline();
  Task& task = chooseTask(fiber, due);
  watchThisThread();
  turnStart_.store(now, std::memory_order_relaxed);
  running_.store(&task);
  if (due > 1) environment_.commandDone();  // The others may now be held up.
  const bool suspended = task.takeTurn(fiber, now, whileWaiting_);
  endTurnOf(task, now);
  // A wait inside a call swallows the wakes that were meant for this loop.
  return due > 1 || suspended ? Task::kRunnable : std::min(roster_->nextDeadline(), task.wakeAt());
}

std::string Executor::findUnnoticedWork() {
  // While one task waits inside a call, the others cannot run.
  Task* suspended = running_.load(std::memory_order_relaxed);
  for (Task* task : suspended != nullptr ? std::vector{suspended} : roster_->tasks()) {
    if (const std::string_view work = task->findUnnoticedWork(); !work.empty()) {
      return text::cat(environment_.layout.label(task->id()), " ", work);
    }
  }
  return "";
}

void Executor::listMoves(std::vector<Move>& moves) {
  if (hasOrders_.load() || exiting_.load()) return;
  for (Task* task : roster_->tasks()) task->listMoves(*fiber_, moves);
}

void Executor::onHeld(Duration held, Duration limit) {
  const std::scoped_lock lock(watchdogMutex_);
  Task* task = running_.load(std::memory_order_acquire);
  if (task == nullptr) return;
  task->nudge();
  const Duration before = std::exchange(lastHeld_, held);
  const bool alreadyNamed = before >= limit && before < held;
  if (limit == Duration::zero() || held < limit || alreadyNamed) return;
  environment_.log.write(LogLevel::Warn,
                         text::cat(environment_.layout.label(task->id()), " has held a shared thread for ",
                                   held / std::chrono::milliseconds(1), " ms: wait with teacup::sleep, or set ",
                                   keys::kDedicatedThread, " for a component that blocks"));
}

}  // namespace teacup
