#pragma once

#include "acking/ack_channel.hpp"
#include "tasks/environment.hpp"
#include "tasks/task_commands.hpp"

namespace teacup {

/// A task's place in a topology, which lasts through its restarts and its moves between executors: its mailbox, its
/// outbox, and the loop that serves them.
class Task : public TaskControl {
 public:
  /// Asks for another turn as soon as the others have had theirs.
  static constexpr TimePoint kRunnable = TimePoint::min();

  Task(Environment& environment, int id);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  int id() const final { return id_; }
  const ComponentLayout& component() const final { return component_; }
  const TaskReport& report() const final { return report_; }
  TaskTraffic traffic() const final;
  bool isDown() const final { return mailbox_.down.load(); }
  Mailbox& mailbox() const { return mailbox_; }

  std::vector<ContentsTable> contents(const ContentsQuery& query) final;
  std::future<std::vector<ContentsTable>> askForContents(ContentsQuery query) final;

  void holdInput() final { keepsInput_ = true; }
  void start(std::shared_ptr<const TaskCode> code, bool active) final;
  void stop(bool keepInput) final;
  void kill() final;
  void setActive(bool active) final;
  void flush(FlushReason reason) final;
  void relocate(std::shared_ptr<const Placement> placement) final;
  void halt() final;
  void holdTimers(bool hold) final;
  void expectStop(bool expected) final { expectsStop_ = expected; }
  bool isHalted() const final { return haltedUpTo_.load() >= starts_; }
  bool hasCommands() const final { return commands_.any(); }
  /// Has the task look up from its run after the current call. Any thread may call this.
  void nudge() { pause_.store(true, std::memory_order_relaxed); }

  // The task's executor calls these.
  /// Whether a turn would find anything to do.
  bool isDue(TimePoint now) const { return now >= wakeAt_ || mailbox_.signal().raised() != signalsSeen_; }
  TimePoint wakeAt() const { return wakeAt_; }
  /// Returns whether a call of user code has suspended. While one is, each wake calls `whileWaiting`.
  bool takeTurn(Fiber& fiber, TimePoint start, const std::function<void()>& whileWaiting);
  // These are called while user code keeps the executor's fiber waiting inside Boost.Fiber. See BoostWaits.
  TimePoint beginBoostWait();
  BoostWaits::Verdict serveBoostWait(DrivenFiber& fiber);
  FiberOwner* adopt(const std::shared_ptr<DrivenFiber>& child) { return host()->fibers().adopt(child); }
  bool hasFibers() { return host() != nullptr && !host()->fibers().empty(); }
  /// Frees what is still queued.
  void discardInput();
  /// Returns what the task should be doing, or "". Call it only while nothing runs.
  std::string_view findUnnoticedWork();
  // These are called between the steps of a simulation. See SimulatedTopology.
  void listMoves(Fiber& fiber, std::vector<Move>& moves);
  void direct(const Move& move) {
    directedWork_ = move.work;
    mailbox_.direct(move.sender);
  }

 protected:
  enum Work : unsigned {
    Input = 1,
    Timers = 2,
    Poll = 4,
    Timeouts = 8,
    ExternalCalls = 16,
    Messages = 32,
    Fibers = 64
  };

  /// Returns the host of its component, or null for an acker.
  virtual ComponentHost* host() { return nullptr; }
  virtual void open(const TaskCode& code, bool active) = 0;
  /// Runs cleanup.
  virtual void close() {}
  /// Forgets everything. It must not throw.
  virtual void reset(bool died) = 0;
  virtual void onActive(bool /*active*/) {}
  virtual void onRelocate(const std::shared_ptr<const Placement>& /*placement*/) {}

  /// Returns which kinds of Work, apart from those in `barred`, are possible at now_.
  virtual unsigned possibleWork(unsigned barred) = 0;
  /// Returns the kinds of Work that must never run while the task is backed up.
  virtual unsigned workThatNeedsRoom() const { return 0; }
  /// Makes up to `calls` calls of user code. If it is Input or Poll, returns how many; otherwise 0.
  virtual std::uint32_t perform(Work work, std::uint32_t calls) = 0;
  /// Returns when time alone will make work possible that is not barred.
  virtual TimePoint nextDeadline(unsigned /*barred*/) { return kNever; }
  /// This is called after each reading of the clock.
  virtual void onClock() {}
  /// This is called whenever a call that waits is woken.
  virtual void whileSuspended() {}
  /// The call in progress will never return, so this puts right what its stack would have.
  virtual void forgetCall() {}
  /// Drops what the mailbox has collected.
  virtual void dropInput() {
    mailbox_.discard([](Batch&, const std::uint64_t*) {});
  }

  Scheduler& scheduler() const { return environment_.scheduler; }
  bool hasInput() { return mailbox_.hasInput(now_, pacing_.turn == Duration::zero()); }
  bool backedUp();
  /// Returns whether a run of calls has to stop after this one.
  bool mustPause() const { return pause_.load(std::memory_order_relaxed); }
  bool halted() const { return haltedUpTo_.load() >= currentStart_; }
  bool isBeingStopped() const { return halted() && (!graceEnd_ || scheduler().runningTime() >= *graceEnd_); }
  /// Waits until `done` or the deadline, in the middle of a call of user code.
  void waitInsideCall(TimePoint deadline, const std::function<bool()>& done);
  /// Waits likewise, but a halt does not cut it short. The deadline is a running time.
  void waitDespiteHalt(TimePoint deadline, const std::function<bool()>& done);
  void noteOutsideWake();
  /// An exception from `action` fails the task.
  void guarded(const std::function<void()>& action);
  /// Everything that the task holds for others leaves, through the queues.
  void sendAll(Waker waker);
  void keepError(std::string_view message);
  /// Halts the task if a fault strikes in place of the next call. Otherwise says how many calls may follow unasked.
  std::uint32_t callsBeforeCrash(std::uint32_t calls);
  /// Halts the task, and has the control fiber act on it.
  void crash(Fault::Kind kind);

  Environment& environment_;
  Mailbox& mailbox_;
  const Pacing pacing_;
  Fiber* fiber_ = nullptr;
  TimePoint now_;
  TaskReport report_;
  std::atomic<bool> pause_{false};        // This is only a hint to come out of a run of calls.
  std::atomic<bool> expectsStop_{false};  // This is stored before the flush that reads it is asked for.
  Outbox outbox_;
  AckChannel acks_;

 private:
  bool isWorking() const { return live_ && !halted(); }
  Duration secondsOf(std::string_view key) const;
  void haltUpTo(std::uint64_t start);
  TimePoint nextInterruption() const;
  bool shouldUnwind();
  void beginWait(const std::function<bool()>& done);
  void endWait();
  bool serveFibers(bool callCanGoOn);
  TimePoint nextWaitCheck();
  bool isTimeToAbandon();
  void abandonCall();
  void forgetHalt();
  /// Records the turn for the debugger of a simulation.
  void noteTurn(std::string_view action) const {
    if (pacing_.repeatable && environment_.journal) environment_.journal->beginTurn(id_, action);
  }
  std::string_view describeWork(Work work) const;
  static Schedule::Event eventOf(Work work);
  void command(std::function<void()> action);
  void runCommand();
  void shutDown(bool died);
  bool advance(bool mayWork);
  unsigned barredWork();
  Work choose(unsigned possible);
  void chargeTimers(Work work, std::uint64_t emitted);
  bool timersAreInDebt();
  bool endRun();
  void closeBatches(Waker waker);
  void failWithCurrentException();
  void settle();

  int id_;
  const ComponentLayout& component_;
  // Starts are numbered, so that one can be asked for while the halt of the one before has yet to take effect.
  std::uint64_t starts_ = 0;                  // Only the control fiber uses this.
  std::atomic<std::uint64_t> haltedUpTo_{0};  // This is stored before the signal is raised.
  std::atomic<bool> keepsInput_{false};       // This is stored before any tuple that it is meant to keep is sent.
  std::atomic<bool> timersHeld_{
      false};  // This is stored before the control fiber looks whether the task has settled.
  std::atomic<bool> isAskedForContents_{false};  // It orders nothing.
  TaskCommands commands_;

  std::uint64_t currentStart_ = 0;  // This is the start that is in effect.
  bool live_ = false;
  /// This is set during a cleanup: until then, a halt does not disturb it. It is a running time.
  std::optional<TimePoint> graceEnd_;
  bool destroying_ = false;
  const std::function<void()>* whileWaiting_ = nullptr;
  bool hasSuspended_ = false;
  int interruptions_ = 0;
  const std::function<bool()>* awaited_ = nullptr;
  /// These say whether the task's fibers have run during the present wait, and whether they have in its latest
  /// round.
  bool hasLetFibersRun_ = false;
  bool haveFibersJustRun_ = false;
  /// This is when a halted task gives up a call that waits inside Boost.Fiber. It is a running time.
  TimePoint abandonAt_ = kNever;
  int roundsInNoTime_ = 0;
  bool isInCommand_ = false;
  /// These are the kinds of work that have emitted since the task last had room.
  unsigned workThatEmitted_ = 0;
  unsigned directedWork_ = 0;
  /// The task's input is owed this many tuples or calls before timers compete with it again.
  std::uint64_t timersDebt_ = 0;
  TimePoint debtLapsesAt_ = kNever;
  std::uint32_t runCalls_ = 1;
  std::uint32_t callsMade_ = 0;
  std::uint64_t signalsSeen_ = 0;
  TimePoint wakeAt_ = kNever;
  // These are on the work clock.
  Duration workTime_{};
  Duration oldestBatch_ = Duration::max();
};

}  // namespace teacup
