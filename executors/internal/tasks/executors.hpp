#pragma once

#include "scheduling/stack_demand.hpp"
#include "tasks/task_control.hpp"

namespace teacup {

/// The tasks of one executor.
struct ExecutorRange {
  int firstTask;
  int lastTask;

  static ExecutorRange none() { return {1, 0}; }
  std::size_t size() const { return static_cast<std::size_t>(lastTask) + 1 - static_cast<std::size_t>(firstTask); }
  bool contains(int task) const { return task >= firstTask && task <= lastTask; }
  bool operator==(const ExecutorRange&) const = default;
};

/// The executors of one topology, as its control fiber sees them.
class Executors {
 public:
  using Plan = std::vector<ExecutorRange>;

  virtual ~Executors() = default;

  /// These return the stacks that it has, and those that it lacks for a plan.
  virtual StackDemand held() const = 0;
  virtual StackDemand lackingFor(const Plan& plan) const = 0;
  /// Makes the executors that the plan needs, without tasks. If the system refuses one, it throws, and those that
  /// it has made exit.
  virtual void reserve(const Plan& plan) = 0;
  /// Call it after reserve(). It does not wait: a task that is in the middle of a call moves when that returns.
  virtual void assign(const Plan& plan) = 0;
  /// Returns whether a task has yet to reach its executor. The listener hears of progress as it does of commands.
  virtual bool areMoving() const = 0;

  /// Returns the task whose turn keeps `task` from having one, or null.
  virtual const TaskControl* aheadOf(int task) const = 0;
  /// Returns the tasks whose present turns began by that time.
  virtual std::vector<const TaskControl*> inTurnSince(TimePoint time) const = 0;

  /// Every task must have stopped.
  virtual void exit() = 0;
  /// Returns whether an executor that has been told to exit has yet to. The listener hears of each that does.
  virtual bool areExiting() const = 0;
  /// Call it after exit(), once none is exiting.
  virtual void join() = 0;
};

}  // namespace teacup
