// The half of Task that the control plane talks to.
#include "executors/src/tasks/task.hpp"

namespace teacup {

void Task::command(std::function<void()> action) {
  {
    const std::scoped_lock lock(commandsMutex_);
    commands_.push_back(std::move(action));
    ++unfinishedCommands_;
  }
  nudge();
  mailbox_.doorbell().ring();
}

bool Task::runCommand() {
  std::function<void()> action;
  {
    const std::scoped_lock lock(commandsMutex_);
    action = std::move(commands_.front());
    commands_.erase(commands_.begin());
  }
  guarded(action);
  action = nullptr;
  guarded([this] { send(Strand::Waker::Busy); });
  --unfinishedCommands_;
  environment_.commandDone();
  return true;
}

void Task::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    failWithCurrentException();
  }
}

void Task::halt() {
  halted_ = true;
  nudge();
  mailbox_.doorbell().ring();
}

void Task::start(std::shared_ptr<const TaskCode> code, bool active) {
  halted_ = false;
  command([this, code = std::move(code), active] {
    keepsInput_ = false;
    interruptions_ = 0;
    live_ = true;
    report_.starts.add(1);
    open(*code, active);
  });
  mailbox_.down.store(false, std::memory_order_relaxed);
}

void Task::stop(bool keepInput) {
  keepsInput_ = keepInput;
  command([this] {
    if (live_) shutDown(false);
  });
}

void Task::kill() {
  keepsInput_ = false;
  halt();
  command([this] {
    if (live_) shutDown(true);
    discardInput();
  });
}

void Task::shutDown(bool died) {
  mailbox_.down.store(true, std::memory_order_relaxed);
  if (died) {
    acks_.discard();
    outbox_.discard();
  } else {
    interruptible_ = false;
    guarded([this] { close(); });
    interruptible_ = true;
  }
  reset(died);
  live_ = false;
  report_.backedUp = false;
}

void Task::setActive(bool active) {
  command([this, active] {
    if (live_ && !halted_.load()) onActive(active);
  });
}

void Task::flush(FlushReason reason) {
  command([this, reason] {
    if (live_ && !halted_.load()) onFlush(reason);
  });
}

void Task::relocate(std::shared_ptr<const Placement> placement) {
  mailbox_.worker.store(placement->workerOf(id_), std::memory_order_relaxed);
  command([this, placement = std::move(placement)] { onRelocate(placement); });
}

}  // namespace teacup
