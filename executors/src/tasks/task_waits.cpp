// This file covers how a task waits in the middle of a call of user code, and how such a wait ends when the task
// has to stop.
//
// A wait through Teacup parks the executor's fiber in waitInsideCall(). A wait inside Boost.Fiber passes Teacup by,
// so the scheduler notices it and calls beginBoostWait() and serveBoostWait(). Both kinds send what the task holds,
// and run the task's fibers meanwhile.
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "host/task_failure.hpp"
#include "tasks/task.hpp"

namespace teacup {
namespace {

/// A simulated clock stands still for as long as anything can run, so there the rounds of a wait are limited too.
constexpr int kMostWaitsInNoTime = 10'000;

}  // namespace

void Task::beginWait(const std::function<bool()>& done) {
  now_ = scheduler().now();
  onClock();
  sendAll(Waker::Leaving);
  report_.meter.pause();
  report_.suspended = true;
  hasSuspended_ = true;
  nudge();
  if (hasCommands()) environment_.listener.changed();
  awaited_ = &done;
  hasLetFibersRun_ = false;
  haveFibersJustRun_ = false;
}

void Task::endWait() {
  noteTurn("goes on after a wait");
  awaited_ = nullptr;
  report_.meter.resume();
  report_.suspended = false;
  report_.waitsInBoost = false;
}

// Returns whether the waiting call goes on now.
bool Task::serveFibers(bool callCanGoOn) {
  TaskFibers& fibers = host()->fibers();
  haveFibersJustRun_ = false;
  if (fibers.nextDue() != TimePoint::min()) return callCanGoOn;
  now_ = scheduler().now();
  if (fibers.runDuringWait(callCanGoOn, pacing_.calls, hasLetFibersRun_)) return true;
  haveFibersJustRun_ = true;
  onClock();
  sendAll(Waker::Leaving);
  return false;
}

// A fiber that has just run may have brought what the call is waiting for.
TimePoint Task::nextWaitCheck() { return haveFibersJustRun_ ? kRunnable : host()->fibers().nextDue(); }

void Task::waitInsideCall(TimePoint deadline, const std::function<bool()>& done) {
  beginWait(done);
  bool isDone = done();  // It may hold only once, as for a wake.
  bool goesOn = isDone;
  while (!goesOn) {
    whileSuspended();
    const TimePoint until = std::min({deadline, nextInterruption(), nextWaitCheck()});
    ComponentHost::makeCurrent(nullptr);
    fiber_->park(until);
    (*whileWaiting_)();
    ComponentHost::makeCurrent(host());
    isDone = isDone || isBeingStopped() || done() || scheduler().now() >= deadline;
    goesOn = serveFibers(isDone);
  }
  if (report_.meter.isOn() && deadline > now_) report_.meter.noteLateWake(scheduler().now() - deadline);
  endWait();
  if (halted() && shouldUnwind()) throw TaskInterrupted();
}

void Task::waitDespiteHalt(TimePoint deadline, const std::function<bool()>& done) {
  const std::optional<TimePoint> before = graceEnd_;
  graceEnd_ = deadline;
  waitInsideCall(scheduler().whenRunningTimeIs(deadline), done);
  graceEnd_ = before;
}

// Returns when a wait inside a call is cut short. A cleanup that polls for something goes on doing so at a fair
// pace.
TimePoint Task::nextInterruption() const {
  constexpr std::chrono::milliseconds kLongestLateWait{10};
  if (!halted()) return kNever;
  if (!graceEnd_) return kRunnable;
  return std::max(scheduler().whenRunningTimeIs(*graceEnd_), after(scheduler().now(), kLongestLateWait));
}

// Returns whether to unwind a call that has been told to stop, and has waited again.
bool Task::shouldUnwind() {
  constexpr int kMostWaits = 100;
  if (destroying_ || std::uncaught_exceptions() != 0) return false;
  if (!graceEnd_) {
    ++interruptions_;
    return interruptions_ > kMostWaits;
  }
  interruptions_ = scheduler().now() == now_ ? interruptions_ + 1 : 0;
  return interruptions_ > kMostWaitsInNoTime ||
         scheduler().runningTime() >= after(*graceEnd_, secondsOf(keys::kMessageTimeout));
}

TimePoint Task::beginBoostWait() {
  static const std::function<bool()> kNeverDone = [] { return false; };
  guarded([this] { beginWait(kNeverDone); });
  report_.waitsInBoost = true;
  const TimePoint next = halted() ? kRunnable : nextWaitCheck();
  ComponentHost::makeCurrent(nullptr);
  return next;
}

BoostWaits::Verdict Task::serveBoostWait(DrivenFiber& fiber) {
  (*whileWaiting_)();
  if (isTimeToAbandon()) {
    abandonCall();
    return {.abandons = true};
  }
  ComponentHost::makeCurrent(host());
  bool goesOn = false;
  guarded([&] {
    whileSuspended();
    goesOn = serveFibers(fiber.isReady());
  });
  if (goesOn) {
    if (fiber.takeOutsideWake()) noteOutsideWake();
    endWait();
    return {};
  }
  const TimePoint next = std::min(scheduler().whenRunningTimeIs(abandonAt_), nextWaitCheck());
  ComponentHost::makeCurrent(nullptr);
  return {.waitsUntil = next};
}

// Such a wait cannot be cut short. A call gets the grace to end by itself, and a cleanup as long as it would get
// before it is unwound.
bool Task::isTimeToAbandon() {
  if (!halted()) return false;
  const ClockReading clock = scheduler().readClock();
  if (abandonAt_ == kNever) {
    abandonAt_ = graceEnd_ ? after(*graceEnd_, secondsOf(keys::kMessageTimeout))
                           : after(clock.runningTime(), secondsOf(keys::kShutdownGrace));
  }
  roundsInNoTime_ = clock.now == now_ ? roundsInNoTime_ + 1 : 0;
  now_ = clock.now;
  return clock.runningTime() >= abandonAt_ || roundsInNoTime_ > kMostWaitsInNoTime;
}

void Task::forgetHalt() {
  interruptions_ = 0;
  roundsInNoTime_ = 0;
  abandonAt_ = kNever;
}

// The executor's next turn begins on a new stack, and its first act for this task is to let the task die.
void Task::abandonCall() {
  environment_.log.write(
      LogLevel::Warn, text::cat(environment_.layout.label(id_),
                                " went on waiting inside Boost.Fiber after it was told to stop, so its ",
                                graceEnd_ ? "cleanup" : "call", " was abandoned, and its memory is never freed"));
  environment_.hasAbandonedCall = true;
  endWait();
  forgetCall();
  host()->abandonInstance();
  destroying_ = false;
  graceEnd_.reset();
  commands_.addFirst([this] { shutDown(true); });
  if (isInCommand_) commands_.finish();
  isInCommand_ = false;
  wakeAt_ = kRunnable;
}

void Task::noteOutsideWake() {
  if (!pacing_.repeatable) return;
  scheduler().noteOutsideWake();
  if (!environment_.journal) return;
  environment_.journal->warn(
      id_, "outside wake",
      "was woken by the real clock or by another thread, so this run cannot be replayed: in a "
      "simulation, wait with teacup::sleep");
}

}  // namespace teacup
