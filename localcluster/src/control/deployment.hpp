#pragma once

#include "control/assignment.hpp"
#include "control/quiescence.hpp"
#include "control/task_wait.hpp"

namespace teacup {

/// Runs one submitted version of a topology on its workers. It knows which tasks are up, where, and with which
/// code. All of it runs on the control fiber.
class Deployment {
 public:
  using Tasks = std::vector<int>;
  /// Says what becomes of the tasks that are being stopped.
  enum class StopMode {
    /// They all go, and their queues with them.
    End,
    /// They start again, and find their queues, while the others run on.
    Restart,
  };

  Deployment(std::shared_ptr<const TopologyLayout> layout, const TopologyRuntime::Services& services,
             std::vector<Fault> faults, ControlFiber& control);

  const std::shared_ptr<TopologyRuntime>& runtime() const { return runtime_; }
  const TopologyLayout& layout() const { return runtime_->layout(); }
  Quiescence& quiescence() { return quiescence_; }
  const Assignment& assignment() const { return assignment_; }
  Tasks allTasks() const;
  Tasks tasksOf(std::size_t worker) const { return placement_->tasksIn(static_cast<int>(worker)); }
  /// Returns -1 if the task has no worker.
  int workerOf(int task) const { return placement_->workerOf(task); }
  bool isUp(int task) const { return tasks_[static_cast<std::size_t>(task)].up; }
  bool allUp() const { return upCount_ == layout().taskCount(); }

  /// Makes the executors that the plan lacks. If the system refuses that, it throws, and has changed nothing.
  void reserve(const Executors::Plan& plan);
  /// Call reserve() first. This moves the tasks, with their memory. Workers whose slots are left out shut down.
  void assign(Assignment assignment);
  /// Starts each task that is down and has a worker, unless that worker is backing off.
  void startTasks(bool active);
  /// Returns the time at which the next back-off ends.
  TimePoint nextRestart() const;
  /// With `wait`, returns once each spout has taken note or is waiting inside a call, or after the grace.
  void setActive(bool active, bool wait);
  void holdSpoutsTimers(bool hold);

  /// No more tuples are executed anywhere.
  void halt();
  /// Stops the tasks with their cleanup, upstream first, and then their workers. Until the deadline, calls may
  /// finish, and what a cleanup emits is executed before the cleanup of its receiver. After it, they are
  /// interrupted.
  void stop(const Tasks& tasks, StopMode mode, TimePoint deadline);
  /// Parks until `done`, which is tested whenever the topology falls quiet. Returns false if the deadline came
  /// first, or the operation was hurried. `nextCheck` gives a time at which to test it anyway.
  bool awaitQuiet(TimePoint deadline, const std::function<bool()>& done,
                  const std::function<TimePoint()>& nextCheck = {});
  void kill(const Tasks& tasks);
  /// Returns how long it stays down.
  Duration killWorker(std::size_t worker, bool backOff);
  /// Every task must be down.
  void exit();

  /// Sets the code that these tasks start with from now on.
  void setCode(const Tasks& tasks, const std::shared_ptr<const TopologyLayout>& code);
  const std::shared_ptr<const TopologyLayout>& codeOf(int task) const {
    return tasks_[static_cast<std::size_t>(task)].code;
  }

 private:
  struct TaskState {
    std::shared_ptr<const TopologyLayout> code;
    bool up = false;
  };
  struct Worker {
    bool running = false;
    std::vector<std::unique_ptr<IWorkerHook>> hooks;
    TimePoint restartAt;
    TimePoint startedAt;
    Duration backOff{};
  };

  Worker& worker(std::size_t index) { return workers_[assignment_.slots[index].id()]; }
  void startWorker(std::size_t index);
  void shutDown(Worker& worker);
  void callHook(const std::function<void()>& call);
  void markUp(int task, bool up);
  void halt(const Tasks& tasks);
  void move(const Executors::Plan& plan);
  TimePoint graceEnd() const;
  void awaitCommands(const std::function<bool()>& done, std::initializer_list<TimePoint> checkTimes = {});
  void awaitStops(const Tasks& tasks, TimePoint deadline, const std::function<void()>& interrupt);

  ControlFiber& control_;
  const Log& log_;
  std::shared_ptr<TopologyRuntime> runtime_;
  Quiescence quiescence_;
  Assignment assignment_;
  std::shared_ptr<const Placement> placement_;
  std::vector<TaskState> tasks_;  // It is indexed by task id.
  int upCount_ = 0;
  bool abandoned_ = false;
  std::map<std::string, Worker> workers_;
};

}  // namespace teacup
