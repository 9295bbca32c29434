#include "tasks/executor.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

namespace teacup {

void Executor::spawn(std::function<void()> onExit) {
  const Config& conf = *component_.conf;
  const bool dedicated =
      component_.role != ComponentLayout::Role::Acker && keys::setting(conf, keys::kDedicatedThread).asBool();
  const Duration limit = std::chrono::milliseconds(keys::setting(conf, keys::kWatchdog).asLong());
  const ChainLink* chain = environment_.network.chainLink(component_.tasks.front());
  fiber_ = environment_.scheduler.spawn(
      {.place = dedicated ? FiberOptions::Place::OwnThread : FiberOptions::Place::Shared,
       .threads = static_cast<int>(conf.get(keys::kThreads, 0).asLong()),
       .stackBytes = static_cast<std::size_t>(keys::setting(conf, keys::kStackSize).asLong()) << 10,
       .onHeld = [self = shared_from_this(), limit](Duration held) { self->onHeld(held, limit); },
       .placeInChain = chain != nullptr ? std::optional(chain->place) : std::nullopt},
      [self = shared_from_this(), onExit = std::move(onExit)] {
        self->run();
        onExit();
      });
}

void Executor::assign(std::vector<Task*> tasks) {
  for (Task* task : tasks) task->mailbox().signal().connect(fiber_.get());
  {
    const std::scoped_lock lock(mutex_);
    if (!nextTasks_) ++environment_.status.reassignments;
    nextTasks_ = std::move(tasks);
  }
  hasOrders_ = true;
  fiber_->wake();
}

void Executor::exit() {
  {
    const std::scoped_lock lock(mutex_);
    exiting_ = true;
  }
  hasOrders_ = true;
  fiber_->wake();
}

void Executor::run() {
  Fiber& fiber = *Fiber::current();
  while (true) {
    if (hasOrders_.load() && hasOrders_.exchange(false)) {
      const std::scoped_lock lock(mutex_);
      if (exiting_) return;
      if (nextTasks_) {
        tasks_ = std::move(*nextTasks_);
        nextTasks_.reset();
        --environment_.status.reassignments;
        environment_.commandDone();
      }
    }
    fiber.park(giveTurn(fiber), Resume::Anywhere);
  }
}

// One task's turn. Returns when the next is due.
TimePoint Executor::giveTurn(Fiber& fiber) {
  const TimePoint now = environment_.scheduler.now();
  due_.clear();
  TimePoint next = kNever;
  for (Task* task : tasks_) {
    if (task->isDue(now)) {
      due_.push_back(task);
    } else {
      next = std::min(next, task->wakeAt());
    }
  }
  if (due_.empty()) return next;
  Task* task = due_[fiber.choose(due_.size())];
  running_.store(task, std::memory_order_release);
  const bool suspended = task->takeTurn(fiber, now);
  running_.store(nullptr, std::memory_order_release);
  // A wait inside a call swallows the wakes that were meant for this loop.
  return due_.size() > 1 || suspended ? Task::kRunnable : std::min(next, task->wakeAt());
}

std::string Executor::findUnnoticedWork() {
  // While one task waits inside a call, the others cannot run.
  Task* suspended = running_.load(std::memory_order_relaxed);
  for (Task* task : suspended != nullptr ? std::vector{suspended} : tasks_) {
    if (const std::string_view work = task->findUnnoticedWork(); !work.empty())
      return text::cat(environment_.layout.label(task->id()), " ", work);
  }
  return "";
}

void Executor::onHeld(Duration held, Duration limit) {
  const std::scoped_lock lock(mutex_);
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
