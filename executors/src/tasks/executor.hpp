#pragma once

#include <set>

#include "tasks/task_roster.hpp"

namespace teacup {

class Executor;

/// Which executor each task of a topology is meant for. An executor passes a task on as soon as the task is between
/// calls, so a move waits for nothing but that task's own call.
struct TaskAssignments {
  /// It also guards each executor's orders.
  std::mutex mutex;
  /// This is indexed by task id.
  std::vector<Executor*> ofTask;
  /// This says, by task id, whether some executor has the task in hand.
  std::vector<bool> isHeld;
  /// This counts the executors that have orders to follow, or a task to pass on. It is sequentially consistent with
  /// RuntimeStatus::commandsWatched.
  std::atomic<int> unsettled{0};
};

/// One fiber, which gives its tasks their turns.
class Executor final : public std::enable_shared_from_this<Executor>, private BoostWaits {
 public:
  /// A task in its turn, and when that began.
  struct Turn {
    Task* task;
    TimePoint start;
  };

  Executor(Environment& environment, const ComponentLayout& component, TaskAssignments& assignments)
      : environment_(environment), component_(component), assignments_(assignments) {}

  /// Returns what one executor of the component needs.
  static StackDemand demandOf(const ComponentLayout& component);
  /// `onExit` is the fiber's last act, and may outlive the environment.
  void spawn(std::function<void()> onExit);

  // Call these under the lock of the assignments, which must agree with them.
  void assign(ExecutorRange range);
  /// No executor may hold the task.
  void receive(Task& task);

  /// Any thread may call this. The task is null between turns.
  Turn turn() const { return {running_.load(), turnStart_.load(std::memory_order_relaxed)}; }
  /// No command may be outstanding.
  void exit();
  /// Joins a dedicated thread. Call it after exit().
  void join() { fiber_.reset(); }
  /// See SimulatedTopology.
  std::string findUnnoticedWork();
  void listMoves(std::vector<Move>& moves);

 private:
  TimePoint beginWait() override { return running_.load()->beginBoostWait(); }
  Verdict whileWaiting(DrivenFiber& fiber) override;
  FiberOwner* adopt(const std::shared_ptr<DrivenFiber>& child) override { return running_.load()->adopt(child); }

  std::optional<Pause> takeTurn();
  void endTurnOf(Task& task, TimePoint start);
  void notify();
  void followOrders();
  Task& chooseTask(Fiber& fiber, std::size_t due);
  TimePoint giveTurn(Fiber& fiber);
  void onHeld(Duration held, Duration limit);

  Environment& environment_;
  const ComponentLayout& component_;
  TaskAssignments& assignments_;
  std::shared_ptr<Fiber> fiber_;
  SignalInbox inbox_;
  std::unique_ptr<TaskRoster> roster_ = std::make_unique<TaskRoster>(ExecutorRange::none(), inbox_);
  const std::function<void()> whileWaiting_ = [this] { followOrders(); };
  /// This is a task that is meant for another executor, but is in the middle of a call on this one's stack.
  Task* leaving_ = nullptr;
  /// The executor stays on its thread while any of its tasks has fibers, so that those do too.
  std::set<Task*> tasksWithFibers_;

  // These are the orders.
  ExecutorRange wanted_ = ExecutorRange::none();
  std::vector<Task*> arrivals_;
  bool unsettled_ = false;
  // Both are stored before the fiber is woken.
  std::atomic<bool> hasOrders_{false};
  std::atomic<bool> exiting_{false};

  std::mutex watchdogMutex_;  // It keeps the fiber from exiting while the watchdog looks at its task.
  // This is sequentially consistent with RuntimeStatus::commandsWatched. Its store publishes the start.
  std::atomic<Task*> running_{nullptr};
  std::atomic<TimePoint> turnStart_{};
  Duration lastHeld_{};
};

}  // namespace teacup
