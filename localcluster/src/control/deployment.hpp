#pragma once

#include "control/assignment.hpp"
#include "control/control_fiber.hpp"
#include "control/quiescence.hpp"

namespace teacup {

/// One submitted version of a topology on its workers: which tasks are up, where, and with which code. All of it
/// runs on the control fiber.
class Deployment {
 public:
  using Tasks = std::vector<int>;

  Deployment(std::shared_ptr<const TopologyLayout> layout, const TopologyRuntime::Services& services,
             std::vector<Fault> faults, ControlFiber& control);

  const std::shared_ptr<TopologyRuntime>& runtime() const { return runtime_; }
  const TopologyLayout& layout() const { return runtime_->layout(); }
  Quiescence& quiescence() { return quiescence_; }
  const Assignment& assignment() const { return assignment_; }
  Tasks allTasks() const;
  Tasks tasksOf(std::size_t worker) const { return placement_->tasksIn(static_cast<int>(worker)); }
  /// -1 if it has none.
  int workerOf(int task) const { return placement_->workerOf(task); }
  bool isUp(int task) const { return tasks_[static_cast<std::size_t>(task)].up; }
  bool allUp() const { return upCount_ == layout().taskCount(); }

  /// Moves the tasks, with their memory. Workers whose slots are left out shut down.
  void assign(Assignment assignment);
  /// Starts each task that is down and has a worker, unless that worker is backing off.
  void startTasks(bool active);
  /// When the next back-off ends.
  TimePoint nextRestart() const;
  /// Returns once each spout has taken note, or is waiting inside a call.
  void setActive(bool active, bool wait);

  /// No more tuples are executed anywhere.
  void halt();
  /// Upstream first. `betweenStages` runs after a stage that has emitted in its cleanup.
  void stop(const Tasks& tasks, bool keepInput, const std::function<void()>& betweenStages);
  void shutDownWorker(std::size_t worker);
  void kill(const Tasks& tasks);
  /// Returns how long it stays down.
  Duration killWorker(std::size_t worker, bool backOff);
  /// Every task must be down.
  void exit();

  /// The code that these tasks start with from now on.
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
    TimePoint restartAt, startedAt;
    Duration backOff{};
  };

  Worker& worker(std::size_t index) { return workers_[assignment_.slots[index].id()]; }
  void startWorker(std::size_t index);
  void shutDown(Worker& worker);
  void callHook(const std::function<void()>& call);
  bool setUp(int task, bool up);
  void awaitCommands(const std::function<bool()>& done);
  void awaitTasks(Tasks tasks, bool orSuspended);

  ControlFiber& control_;
  std::shared_ptr<TopologyRuntime> runtime_;
  Quiescence quiescence_;
  Assignment assignment_;
  std::shared_ptr<const Placement> placement_;
  std::vector<TaskState> tasks_;  // By id.
  int upCount_ = 0;
  bool abandoned_ = false;
  std::map<std::string, Worker> workers_;
};

}  // namespace teacup
