#pragma once

#include "executors/src/acking/ack_channel.hpp"
#include "executors/src/observing/task_report.hpp"
#include "executors/src/routing/placement.hpp"
#include "executors/src/tasks/environment.hpp"

namespace teacup {

/// What a task starts with.
struct TaskCode {
  ComponentFactory factory;
  std::shared_ptr<const Config> conf;
  std::vector<std::function<std::unique_ptr<ITaskHook>()>> hooks;
};

/// Unwinds a call that goes on waiting while its task is being stopped.
struct TaskInterrupted {};

/// A task's place in a topology, which lasts through its restarts and its moves between executors: its mailbox, its
/// outbox, and the loop that serves them.
class Task {
 public:
  /// Asks for another turn as soon as the others have had theirs.
  static constexpr TimePoint kRunnable = TimePoint::min();

  Task(Environment& environment, int id);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  int id() const { return id_; }
  const ComponentLayout& component() const { return component_; }
  Mailbox& mailbox() const { return mailbox_; }
  const Outbox& outbox() const { return outbox_; }
  const TaskReport& report() const { return report_; }
  /// Whether user code holds a copy of a tuple of a tree, which it may yet ack.
  virtual bool holdsTuples() const { return false; }

  // From the control plane. Each is carried out between two calls of user code, in order.
  /// Has a task that is down keep its input until its start. It takes effect at once.
  void holdInput() { keepsInput_ = true; }
  /// It must be down, with its stop or kill carried out.
  void start(std::shared_ptr<const TaskCode> code, bool active);
  /// With cleanup. `keepInput` holds on to tuples for the next start instead of dropping them.
  void stop(bool keepInput);
  /// Without cleanup, and with the loss of all that is queued.
  void kill();
  void setActive(bool active);
  void flush(FlushReason reason);
  void relocate(std::shared_ptr<const Placement> placement);
  /// Takes effect at once: no more tuples are executed, and waits return early.
  void halt();
  bool isHalted() const { return halted_.load(); }
  bool hasCommands() const { return unfinishedCommands_.load() > 0; }
  /// Has the task look at the clock after the current call.
  void nudge() { attention_.store(true, std::memory_order_relaxed); }

  // From its executor.
  /// Whether a turn would find anything to do.
  bool isDue(TimePoint now) const { return now >= wakeAt_ || mailbox_.doorbell().rung() != seen_; }
  TimePoint wakeAt() const { return wakeAt_; }
  /// Returns whether a call of user code has suspended.
  bool takeTurn(Strand& strand, TimePoint start);
  /// Frees what is still queued.
  void discardInput();

  // From its own calls.
  /// Waits until `done` or the deadline, in the middle of a call of user code.
  void suspend(TimePoint deadline, const std::function<bool()>& done);
  bool isStopping() const { return interruptible_ && halted_.load(); }
  /// The task whose code this thread is running, or null.
  static Task* current() { return running; }
  Scheduler& scheduler() const { return environment_.scheduler; }

 protected:
  enum Work : unsigned { Input = 1, Timers = 2, Poll = 4, Timeouts = 8, Posted = 16 };

  virtual void open(const TaskCode& code, bool active) = 0;
  /// Runs cleanup.
  virtual void close() {}
  /// Forgets everything. It must not throw.
  virtual void reset(bool died) = 0;
  virtual void onActive(bool /*active*/) {}
  virtual void onFlush(FlushReason /*reason*/) {}
  virtual void onRelocate(const std::shared_ptr<const Placement>& /*placement*/) {}

  /// The kinds of Work that are possible at now_.
  virtual unsigned possibleWork() = 0;
  /// Makes up to `calls` calls of user code.
  virtual void perform(Work work, std::uint32_t calls) = 0;
  /// When time alone will make work possible.
  virtual TimePoint nextDeadline() { return kNever; }
  /// After each reading of the clock.
  virtual void onClock() {}
  virtual void releaseRecords(const std::uint64_t* /*from*/, const std::uint64_t* /*to*/) {}
  virtual void onError(const std::string& /*message*/) {}
  /// The tuple being executed, or null.
  virtual const Tuple* currentInput() const { return nullptr; }

  bool hasInput() { return mailbox_.hasInput(now_, pacing_.turn == Duration::zero()); }
  bool backedUp();
  /// Whether a run of calls has to stop after this one.
  bool mustPause() const { return needsAttention() || outbox_.metFullGate(); }
  bool needsAttention() const { return attention_.load(std::memory_order_relaxed); }
  /// An exception from `action` fails the task.
  void guarded(const std::function<void()>& action);
  void send(Strand::Waker waker);
  void recordError(const std::string& message);
  /// Halts the task if a fault strikes in place of the next call.
  bool crashes();

  Environment& environment_;
  Mailbox& mailbox_;
  const Pacing pacing_;
  Strand* strand_ = nullptr;
  TimePoint now_;
  TaskReport report_;
  Outbox outbox_;
  AckChannel acks_;

 private:
  void command(std::function<void()> action);
  bool runCommand();
  bool advance(bool mayWork, std::uint32_t calls);
  Work choose(unsigned possible);
  void sendOldBatches(TimePoint openedAfter);
  void failWithCurrentException();
  void shutDown(bool died);
  void settle();
  static void makeCurrent(Task* task);

  static inline thread_local Task* running = nullptr;

  int id_;
  const ComponentLayout& component_;
  std::atomic<bool> attention_{false};   // Only a hint to come out of a run of calls.
  std::atomic<bool> halted_{false};      // Stored before the doorbell rings.
  std::atomic<bool> keepsInput_{false};  // Stored before any tuple that it is meant to keep is sent.
  std::atomic<int> unfinishedCommands_{0};
  std::mutex commandsMutex_;
  std::vector<std::function<void()>> commands_;

  bool live_ = false;

  bool interruptible_ = true;
  bool hasSuspended_ = false;
  int interruptions_ = 0;
  std::uint64_t seen_ = 0;
  TimePoint wakeAt_ = kNever;
  TimePoint oldestBatch_ = kNever;
};

}  // namespace teacup
