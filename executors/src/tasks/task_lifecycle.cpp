// How a task starts, stops and fails. task.cpp has its turns.
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "tasks/task.hpp"

namespace teacup {

void Task::command(std::function<void()> action) {
  commands_.add(std::move(action));
  nudge();
  mailbox_.signal().raise();
}

void Task::runCommand() {
  guarded(commands_.take());
  guarded([this] { sendAll(Waker::Busy); });
  commands_.finish();
  environment_.commandDone();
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
  mailbox_.signal().raise();
}

void Task::start(std::shared_ptr<const TaskCode> code, bool active) {
  halted_ = false;
  command([this, code = std::move(code), active] {
    keepsInput_ = false;
    interruptions_ = 0;
    runCalls_ = 1;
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
    outbox_.dispatch(false, Waker::Busy);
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
    if (live_ && !halted_.load()) host()->flush(reason);
  });
}

void Task::relocate(std::shared_ptr<const Placement> placement) {
  mailbox_.worker.store(placement->workerOf(id_), std::memory_order_relaxed);
  command([this, placement = std::move(placement)] { onRelocate(placement); });
}

std::uint32_t Task::callsBeforeCrash(std::uint32_t calls) {
  if (environment_.faults.empty() || !environment_.faults.mayStrikeCalls(component_.id)) return calls;
  const Fault* fault = environment_.faults.onCall(component_.id);
  if (fault == nullptr) return 1;
  halted_ = true;
  environment_.listener.faultStruck(id_, fault->kind);
  return 0;
}

void Task::keepError(std::string_view message) {
  report_.errors.add({scheduler().now(), text::shorten(std::string(message), 8192)});
}

void Task::failWithCurrentException() {
  halted_ = true;
  try {
    throw;
  } catch (const TaskInterrupted&) {
    return;
  } catch (...) {
    const Tuple* failed = host() != nullptr ? host()->failedInput() : nullptr;
    const std::string input = failed != nullptr ? failed->toString() : "";
    const std::string cause = messageOf(std::current_exception());
    const std::string message = text::cat(environment_.layout.label(id_), " threw",
                                          input.empty() ? "" : " while executing " + input, ": ", cause);
    environment_.listener.taskFailed(
        id_, std::make_exception_ptr(TopologyFailedException(message, component_.id, id_, input)));
    keepError(cause);
    try {
      if (host() != nullptr) host()->noteError(cause);
    } catch (...) {
      environment_.log.write(LogLevel::Error, "a task hook threw: " + messageOf(std::current_exception()));
    }
  }
}

void Task::discardInput() {
  mailbox_.collect();
  dropInput();
}

}  // namespace teacup
