#pragma once

#include "graph/layout.hpp"

namespace teacup {

/// Which worker each task is in. A change makes a new one.
class Placement {
 public:
  /// `workers` is indexed by task id, with -1 for a task that has no worker.
  Placement(const TopologyLayout& layout, std::vector<int> workers) : workers_(std::move(workers)) {
    for (int task = 1; task <= layout.taskCount(); ++task) tasks_[workerOf(task)].push_back(task);
  }

  int workerOf(int task) const { return workers_[static_cast<std::size_t>(task)]; }
  bool spansWorkers() const { return tasks_.size() > 1; }
  const std::vector<int>& tasksIn(int worker) const { return tasks_.at(worker); }
  /// Returns the tasks in the same worker as `task`, sorted.
  const std::vector<int>& neighbours(int task) const { return tasksIn(workerOf(task)); }
  std::span<const int> neighboursIn(int task, const ComponentLayout& component) const {
    const std::vector<int>& all = neighbours(task);
    return {std::ranges::lower_bound(all, component.tasks.front()),
            std::ranges::upper_bound(all, component.tasks.back())};
  }

 private:
  std::vector<int> workers_;
  std::map<int, std::vector<int>> tasks_;
};

}  // namespace teacup
