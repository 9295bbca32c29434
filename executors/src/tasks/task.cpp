#include "tasks/task.hpp"

#include <teacup/config/keys.hpp>

namespace teacup {

Task::Task(Environment& environment, int id)
    : environment_(environment),
      mailbox_(environment.network.mailbox(id)),
      pacing_(environment.scheduler.pacing()),
      outbox_(environment.network, id, pacing_, pause_),
      acks_(outbox_, environment.layout),
      id_(id),
      component_(environment.layout.componentOf(id)) {
  if (keys::setting(*component_.conf, keys::kMeasureWork).asBool()) report_.meter.turnOn();
}

TaskTraffic Task::traffic() const {
  const Gate& gate = mailbox_.gate();
  TaskTraffic traffic{static_cast<std::uint64_t>(gate.depth()),
                      static_cast<std::uint64_t>(gate.capacity()),
                      outbox_.crossWorker(),
                      {},
                      {}};
  for (const auto& [target, counts] : outbox_.sentCounts()) {
    traffic.systemSentTo[target->id] = counts.systemTuples.get();
    traffic.sentTo[target->id] = counts.tuples.get();
  }
  return traffic;
}

bool Task::takeTurn(Fiber& fiber, TimePoint start, const std::function<void()>& whileWaiting) {
  fiber_ = &fiber;
  whileWaiting_ = &whileWaiting;
  ComponentHost::makeCurrent(host());
  WorkSignal& signal = mailbox_.signal();
  signal.unsettle();
  now_ = start;
  report_.meter.resume();
  report_.turnStart.store(start, std::memory_order_relaxed);
  workTime_ = scheduler().workClock(start);
  const Duration turnStart = workTime_;

  bool more = true;
  bool mayWork = true;
  while (more) {
    signalsSeen_ = signal.raised();
    bool handedOver = false;
    try {
      more = advance(mayWork);
      if (!more) {
        closeBatches(Waker::Leaving);
        outbox_.dispatch(true, Waker::Leaving);
      }
      if (!more || !mayWork) break;
      handedOver = endRun();
    } catch (...) {
      failWithCurrentException();
      more = true;
    }
    mayWork = !handedOver && workTime_ - turnStart < pacing_.turn;
  }
  report_.meter.pause();
  report_.turnStart.store(kNever, std::memory_order_relaxed);
  report_.busyNanos.add(static_cast<std::uint64_t>((now_ - start).count()));
  ComponentHost::makeCurrent(nullptr);
  if (more) {
    wakeAt_ = kRunnable;
  } else {
    settle();
  }
  return std::exchange(hasSuspended_, false);
}

// Returns whether there was work. Only if `mayWork` does it do one run of it.
bool Task::advance(bool mayWork) {
  if (mustPause()) pause_.store(false, std::memory_order_relaxed);
  if (hasCommands()) {
    if (mayWork) runCommand();
    return true;
  }
  if (!isWorking()) {
    mailbox_.collect();
    if (!keepsInput_.load()) dropInput();
    return false;
  }
  const unsigned possible = possibleWork(barredWork());
  if (possible != 0 && mayWork) {
    outbox_.resetOverflow();
    const Work work = choose(possible);
    if (pacing_.repeatable) noteTurn(describeWork(work));
    const std::uint64_t emitted = report_.emitted.get();
    callsMade_ = perform(work, runCalls_);
    if (report_.emitted.get() != emitted) workThatEmitted_ |= work & ~Fibers;
    if (work == Timers || timersDebt_ > 0) chargeTimers(work, report_.emitted.get() - emitted);
  }
  return possible != 0;
}

// Timers that fill a queue would otherwise be due again whenever it has room, and leave none for the task's input.
void Task::chargeTimers(Work work, std::uint64_t emitted) {
  if (work == Timers) {
    timersDebt_ = backedUp() ? emitted : 0;
  } else {
    timersDebt_ -= std::min(timersDebt_, std::max<std::uint64_t>(emitted, callsMade_));
  }
  debtLapsesAt_ = kNever;
}

// The debt lapses when the task has had room for a moment, and no input.
bool Task::timersAreInDebt() {
  if (timersDebt_ == 0) return false;
  debtLapsesAt_ = backedUp() ? kNever : std::min(debtLapsesAt_, after(now_, std::chrono::milliseconds(1)));
  if (now_ >= debtLapsesAt_) timersDebt_ = 0;
  return timersDebt_ > 0;
}

// Timers and answers that emit nothing go on while the task is backed up: they may keep a lease or a child alive.
// Fibers always go on, since each can wait inside its own emit.
unsigned Task::barredWork() {
  const unsigned held = timersAreInDebt() || timersHeld_.load() ? Timers : 0U;
  if (backedUp()) return workThatNeedsRoom() | workThatEmitted_ | held;
  workThatEmitted_ = 0;
  return held;
}

Task::Work Task::choose(unsigned possible) {
  if ((directedWork_ & possible) != 0) [[unlikely]] {
    possible = directedWork_;
    directedWork_ = 0;
  }
  const auto nth = [possible](std::size_t place) {
    unsigned left = possible;
    for (; place > 0; --place) left &= left - 1;
    return static_cast<Work>(1U << std::countr_zero(left));
  };
  if (std::has_single_bit(possible) && !pacing_.repeatable) return nth(0);
  const auto describe = [&](std::size_t place) { return Alternative{id_, eventOf(nth(place))}; };
  return nth(fiber_->choose(static_cast<std::size_t>(std::popcount(possible)), describe));
}

// Returns whether a batch was handed over to the next task of a chain.
bool Task::endRun() {
  now_ = scheduler().afterRun();
  const Duration runStart = workTime_;
  workTime_ = scheduler().workClock(now_);
  // Reading the clock costs as much as a quick call, so runs grow while they stay short.
  constexpr std::chrono::microseconds kShortRun{50};
  if (callsMade_ != 0) {
    const std::uint64_t made = callsMade_;
    callsMade_ = 0;
    const bool wasShort = workTime_ - runStart < kShortRun && !hasSuspended_;
    if (wasShort) {
      runCalls_ = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(made * 4, runCalls_ / 2, pacing_.calls));
    } else {
      runCalls_ = 1;
    }
  }
  onClock();
  if (!outbox_.holdsBatches() && !acks_.holdsAck()) return false;
  oldestBatch_ = std::min(oldestBatch_, runStart);
  // A task that feeds many edges fills each more slowly.
  const auto patience = static_cast<int>(std::clamp<std::size_t>(outbox_.openBatches() / 4, 1, 10));
  if (workTime_ - oldestBatch_ >= pacing_.batchAge * patience) closeBatches(Waker::Busy);
  return outbox_.dispatch(true, Waker::Busy);
}

void Task::closeBatches(Waker waker) {
  oldestBatch_ = Duration::max();
  acks_.flush();
  outbox_.closeAll(waker);
}

void Task::sendAll(Waker waker) {
  closeBatches(waker);
  outbox_.dispatch(false, waker);
}

void Task::settle() {
  const TimePoint release = mailbox_.nextRelease();
  wakeAt_ = kNever;
  if (isWorking()) {
    // This is asked afresh, since the last batches may have met a full gate.
    const unsigned barred = barredWork();
    wakeAt_ = std::min(nextDeadline(barred), (barred & Input) != 0 ? kNever : release);
    if (timersDebt_ > 0) wakeAt_ = std::min(wakeAt_, debtLapsesAt_);
  }
  if (release != kNever) return;  // A delayed tuple is still to be executed.
  mailbox_.signal().settle(signalsSeen_);
  const RuntimeStatus& status = environment_.status;
  const bool ofInterest = status.unfinishedSpouts.load() == 0 || status.watchers.load() > 0;
  if (ofInterest && environment_.network.quiet()) environment_.listener.changed();
}

bool Task::backedUp() {
  const bool held = outbox_.backedUp();
  report_.backedUp.store(held, std::memory_order_relaxed);
  return held;
}

}  // namespace teacup
