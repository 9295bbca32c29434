#pragma once

#include "scheduling/scheduler.hpp"
#include "services/coordination.hpp"
#include "tasks/executors.hpp"
#include "tasks/runtime_status.hpp"
#include "tasks/task_control.hpp"

namespace teacup {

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

  TopologyRuntime(std::shared_ptr<const TopologyLayout> layout, Coordination coordination, const Services& services,
                  std::vector<Fault> faults);
  /// Every executor must have exited.
  ~TopologyRuntime();

  const TopologyLayout& layout() const { return *layout_; }
  RuntimeStatus& status() const;
  /// Returns null unless explanations are on.
  const Journal* journal() const;
  TaskControl& task(int id) const { return *tasks_[static_cast<std::size_t>(id - 1)]; }
  const std::vector<TaskControl*>& tasks() const { return tasks_; }
  /// Returns whether there was a moment during this call at which no task had work. `meanwhile` is tested at that
  /// moment.
  bool quiet(const std::function<bool()>& meanwhile = {}) const;

  Executors& executors() const;

 private:
  struct Parts;

  std::shared_ptr<const TopologyLayout> layout_;
  std::shared_ptr<Parts> parts_;
  std::vector<TaskControl*> tasks_;
};

}  // namespace teacup
