#pragma once

#include <set>

#include "control/control_fiber.hpp"

namespace teacup {

/// An operation waits for tasks through this. It names each task whose call keeps it waiting for long.
class TaskWait {
 public:
  TaskWait(ControlFiber& control, const TopologyRuntime& runtime, const Log& log)
      : control_(control),
        runtime_(runtime),
        log_(log),
        start_(control.now()),
        patience_(watchdogLimit(runtime.layout())),
        nextCheck_(after(start_, patience_)) {}

  /// Parks until a wake or the deadline. It may return earlier.
  void park(TimePoint deadline);

  /// Returns how long user code may take before it is named, or Duration::max() if there is no limit.
  static Duration watchdogLimit(const TopologyLayout& layout);

 private:
  void nameLongCalls(TimePoint now);

  ControlFiber& control_;
  const TopologyRuntime& runtime_;
  const Log& log_;
  TimePoint start_;
  Duration patience_;
  TimePoint nextCheck_;
  std::set<int> named_;
};

}  // namespace teacup
