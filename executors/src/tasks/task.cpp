#include "executors/src/tasks/task.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup {

Task::Task(Environment& environment, int id)
    : environment_(environment),
      mailbox_(environment.network.mailbox(id)),
      pacing_(environment.scheduler.pacing()),
      outbox_(environment.network, id, pacing_.batchTuples),
      acks_(outbox_, environment.layout),
      id_(id),
      component_(environment.layout.componentOf(id)) {}

// Out of line, so that no caller keeps the variable's address while its fiber changes thread.
[[gnu::noinline]] void Task::makeCurrent(Task* task) { running = task; }

bool Task::takeTurn(Strand& strand, TimePoint start) {
  strand_ = &strand;
  makeCurrent(this);
  Doorbell& doorbell = mailbox_.doorbell();
  if (doorbell.rung() == doorbell.settled()) doorbell.hold();
  now_ = start;

  // Reading the clock costs as much as a quick call, so runs of calls grow while they stay short.
  constexpr std::chrono::microseconds kShortRun{50};
  std::uint32_t calls = 1;
  bool more = true;
  for (bool mayWork = true; more;) {
    seen_ = doorbell.rung();
    try {
      more = advance(mayWork, calls);
      if (!more) send(Strand::Waker::Leaving);
      if (!more || !mayWork) break;
      const TimePoint before = std::exchange(now_, scheduler().now());
      calls = now_ - before < kShortRun ? std::min(calls * 4, pacing_.calls) : 1;
      onClock();
      sendOldBatches(before);
    } catch (...) {
      failWithCurrentException();
      more = true;
    }
    mayWork = now_ - start < pacing_.turn;
  }
  report_.busyNanos.add(static_cast<std::uint64_t>((now_ - start).count()));
  makeCurrent(nullptr);
  if (more) {
    wakeAt_ = kRunnable;
  } else {
    settle();
  }
  return std::exchange(hasSuspended_, false);
}

// Returns whether there was work. Only if `mayWork` does it do one piece of it.
bool Task::advance(bool mayWork, std::uint32_t calls) {
  if (attention_.load(std::memory_order_relaxed)) attention_.store(false, std::memory_order_relaxed);

  if (hasCommands()) return !mayWork || runCommand();
  if (!live_ || halted_.load()) {
    mailbox_.collect();
    if (!keepsInput_.load()) mailbox_.discard([this](auto from, auto to) { releaseRecords(from, to); });
    return false;
  }
  const unsigned possible = possibleWork();
  if (possible != 0 && mayWork) {
    outbox_.resetOverflow();
    perform(choose(possible), calls);
  }
  return possible != 0;
}

Task::Work Task::choose(unsigned possible) {
  if (!std::has_single_bit(possible)) {
    for (std::size_t skip = strand_->choose(static_cast<std::size_t>(std::popcount(possible))); skip > 0; --skip)
      possible &= possible - 1;
  }
  return static_cast<Work>(possible & (0 - possible));
}

void Task::sendOldBatches(TimePoint openedAfter) {
  if (!outbox_.hasOpenBatches() && !acks_.holdsAck()) return;
  oldestBatch_ = std::min(oldestBatch_, openedAfter);
  // A task that feeds many edges fills each more slowly.
  const auto patience = static_cast<int>(std::clamp<std::size_t>(outbox_.openBatches() / 4, 1, 10));
  if (now_ - oldestBatch_ >= pacing_.batchAge * patience) send(Strand::Waker::Busy);
}

void Task::send(Strand::Waker waker) {
  oldestBatch_ = kNever;
  acks_.flush();
  outbox_.flush(waker);
}

void Task::settle() {
  const TimePoint release = mailbox_.nextRelease();
  wakeAt_ = kNever;
  if (live_ && !halted_.load()) {
    // The last flush may have met a full gate, and a gate rings only those who have asked it.
    const bool held = backedUp();
    wakeAt_ = std::min(nextDeadline(), held ? kNever : release);
  }
  if (release != kNever) return;  // A delayed tuple is still to be executed.
  mailbox_.doorbell().settle(seen_);
  const bool ofInterest = environment_.unfinishedSpouts.load() == 0 || environment_.watchers.load() > 0;
  if (ofInterest && environment_.network.quiet()) environment_.listener.changed();
}

bool Task::backedUp() {
  const bool full = outbox_.metFullGate() && outbox_.backedUp();
  report_.backedUp.store(full, std::memory_order_relaxed);
  return full;
}

void Task::suspend(TimePoint deadline, const std::function<bool()>& done) {
  constexpr int kPatience = 100;
  now_ = scheduler().now();
  onClock();
  send(Strand::Waker::Leaving);
  report_.suspended = hasSuspended_ = true;
  nudge();
  if (hasCommands()) environment_.listener.changed();
  bool over = done();
  while (!over) {
    makeCurrent(nullptr);
    strand_->park(isStopping() ? kRunnable : deadline, Strand::Resume::OnThisThread);
    makeCurrent(this);
    over = isStopping() || done() || scheduler().now() >= deadline;
  }
  report_.suspended = false;

  if (isStopping() && ++interruptions_ > kPatience && std::uncaught_exceptions() == 0) throw TaskInterrupted();
}

bool Task::crashes() {
  const Fault* fault = environment_.faults.onCall(component_.id);
  if (fault == nullptr) return false;
  halted_ = true;
  environment_.listener.faultStruck(id_, fault->kind);
  return true;
}

void Task::recordError(const std::string& message) {
  report_.errors.add({scheduler().now(), text::shorten(message, 8192)});
  onError(message);
}

void Task::failWithCurrentException() {
  halted_ = true;
  try {
    throw;
  } catch (const TaskInterrupted&) {
    return;
  } catch (...) {
    const std::string input = currentInput() != nullptr ? currentInput()->toString() : "";
    const std::string cause = messageOf(std::current_exception());
    const std::string message = text::cat(environment_.layout.label(id_), " threw",
                                          input.empty() ? "" : " while executing " + input, ": ", cause);
    environment_.listener.taskFailed(
        id_, std::make_exception_ptr(TopologyFailedException(message, component_.id, id_, input)));
    try {
      recordError(cause);
    } catch (...) {
      environment_.log.write(LogLevel::Error, "a task hook threw: " + messageOf(std::current_exception()));
    }
  }
}

void Task::discardInput() {
  mailbox_.collect();
  mailbox_.discard([this](auto from, auto to) { releaseRecords(from, to); });
}

}  // namespace teacup
