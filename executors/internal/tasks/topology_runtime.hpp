#pragma once

#include "scheduling/scheduler.hpp"
#include "tasks/runtime_status.hpp"
#include "tasks/task_control.hpp"

namespace teacup {

/// The tasks of one executor.
struct ExecutorRange {
  int firstTask;
  int lastTask;
  bool operator==(const ExecutorRange&) const = default;
};

/// The tasks and executors of one submitted topology. One control fiber commands it; any thread may read its
/// reports.
class TopologyRuntime {
 public:
  struct Services {
    Scheduler& scheduler;
    const Log& log;
    SharedObjects& shared;
    RuntimeListener& listener;
  };

  TopologyRuntime(std::shared_ptr<const TopologyLayout> layout, const Services& services,
                  std::vector<Fault> faults);
  /// Every executor must have exited.
  ~TopologyRuntime();

  const TopologyLayout& layout() const { return *layout_; }
  RuntimeStatus& status() const;
  /// Null unless explanations are on.
  const Journal* journal() const;
  TaskControl& task(int id) const { return *tasks_[static_cast<std::size_t>(id - 1)]; }
  const std::vector<TaskControl*>& tasks() const { return tasks_; }
  /// Whether there was a moment during this call at which no task had work. `meanwhile` is tested at that moment.
  bool quiet(const std::function<bool()>& meanwhile = {}) const;

  /// Has each executor let go of its tasks.
  void releaseTasks();
  bool tasksAreReleased() const { return status().reassignments.load() == 0; }
  /// Gives each range an executor. The tasks must have been released. `onExit` is the last act of each new fiber.
  void assignTasks(const std::vector<ExecutorRange>& ranges, const std::function<void()>& onExit);
  /// Every task must have stopped.
  void exitExecutors();
  bool executorsHaveExited() const { return running_->load() == 0; }
  void joinExecutors();

 private:
  struct Parts;

  std::shared_ptr<const TopologyLayout> layout_;
  std::shared_ptr<Parts> parts_;
  std::vector<TaskControl*> tasks_;
  std::shared_ptr<std::atomic<int>> running_ = std::make_shared<std::atomic<int>>(0);
};

}  // namespace teacup
