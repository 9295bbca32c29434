#pragma once

#include "control/supervisors.hpp"
#include "scheduling/scheduler.hpp"
#include "tasks/topology_runtime.hpp"

namespace teacup {

/// The executors are in the order of their tasks, and are dealt out to the workers in turn.
struct Assignment {
  std::vector<ExecutorRange> executors;
  std::vector<Slot> slots;

  /// Returns -1 if there are no slots.
  int workerOf(std::size_t executor) const {
    return slots.empty() ? -1 : static_cast<int>(executor % slots.size());
  }

  /// The result is indexed by task id.
  std::vector<int> workersByTask() const {
    std::vector<int> workers{-1};
    for (std::size_t i = 0; i < executors.size(); ++i) {
      workers.resize(static_cast<std::size_t>(executors[i].lastTask) + 1, workerOf(i));
    }
    return workers;
  }
};

/// `counts` overrides the layout's numbers.
inline int executorCount(const ComponentLayout& component, const std::map<std::string, int>& counts) {
  const auto given = counts.find(component.id);
  return given != counts.end() ? std::min(static_cast<int>(component.tasks.size()), given->second)
                               : component.executors;
}

/// Spreads a component's tasks over that many executors, the larger shares first.
inline std::vector<ExecutorRange> spreadTasks(const ComponentLayout& component, int executors) {
  const auto tasks = static_cast<int>(component.tasks.size());
  std::vector<ExecutorRange> ranges;
  int first = component.tasks.front();
  for (int i = 0; i < executors; ++i) {
    const int share = tasks / executors + (i < tasks % executors ? 1 : 0);
    ranges.push_back({first, first + share - 1});
    first += share;
  }
  return ranges;
}

inline std::vector<ExecutorRange> planExecutors(const TopologyLayout& layout,
                                                const std::map<std::string, int>& counts, const Pacing& pacing) {
  std::vector<ExecutorRange> ranges;
  for (const ComponentLayout& component : layout.components()) {
    const auto tasks = static_cast<int>(component.tasks.size());
    const int executors = pacing.singleMoves ? tasks : executorCount(component, counts);
    std::ranges::copy(spreadTasks(component, executors), std::back_inserter(ranges));
  }
  return ranges;
}

}  // namespace teacup
