#pragma once

#include "executors/src/tasks/executor.hpp"

namespace teacup {

/// The tasks of one executor.
struct ExecutorRange {
  int firstTask;
  int lastTask;
  bool operator==(const ExecutorRange&) const = default;
};

/// The tasks and executors of one submitted topology. One control fiber commands it; any thread may read its
/// reports.
class Run {
 public:
  struct Services {
    Scheduler& scheduler;
    const Log& log;
    SharedObjects& shared;
    RunListener& listener;
  };

  Run(std::shared_ptr<const TopologyLayout> layout, const Services& services, std::vector<Fault> faults);
  /// Every executor must have exited.
  ~Run();

  const TopologyLayout& layout() const { return *layout_; }
  Environment& environment() { return environment_; }
  const Environment& environment() const { return environment_; }
  Task& task(int id) const { return *tasks_[static_cast<std::size_t>(id - 1)]; }
  const std::vector<std::unique_ptr<Task>>& tasks() const { return tasks_; }

  /// Has each executor let go of its tasks.
  void releaseTasks();
  bool tasksAreReleased() const { return environment_.reassignments.load() == 0; }
  /// Gives each range an executor. The tasks must have been released. `onExit` is the last act of each new fiber.
  void assignTasks(const std::vector<ExecutorRange>& ranges, const std::function<void()>& onExit);
  /// Every task must have stopped.
  void exitExecutors();
  bool executorsHaveExited() const { return running_->load() == 0; }
  void joinExecutors();

 private:
  std::shared_ptr<const TopologyLayout> layout_;
  Environment environment_;
  std::vector<std::unique_ptr<Task>> tasks_;
  // By a component's first task. One that a rebalance leaves without tasks stays parked, since senders may wake it.
  std::map<int, std::vector<std::shared_ptr<Executor>>> executors_;
  std::shared_ptr<std::atomic<int>> running_ = std::make_shared<std::atomic<int>>(0);
};

}  // namespace teacup
