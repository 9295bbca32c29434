#pragma once

#include <set>

#include "control/control_fiber.hpp"

namespace teacup {

/// One wait of an operation for tasks. It names each task whose call keeps it waiting for long.
class TaskWait {
 public:
  TaskWait(ControlFiber& control, const TopologyRuntime& runtime, const Log& log)
      : control_(control),
        runtime_(runtime),
        log_(log),
        start_(control.now()),
        patience_(watchdogLimit(runtime.layout())),
        nextLook_(after(start_, patience_)) {}

  /// Until a wake or the deadline; it may return earlier.
  void park(TimePoint deadline);

  /// How long user code may take before it is named. Duration::max() for ever.
  static Duration watchdogLimit(const TopologyLayout& layout);

 private:
  void nameLongCalls(TimePoint now);

  ControlFiber& control_;
  const TopologyRuntime& runtime_;
  const Log& log_;
  TimePoint start_;
  Duration patience_;
  TimePoint nextLook_;
  std::set<int> named_;
};

}  // namespace teacup
