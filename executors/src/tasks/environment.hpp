#pragma once

#include "tasks/fault_injector.hpp"
#include "tasks/topology_runtime.hpp"
#include "transport/network.hpp"

namespace teacup {

/// What the tasks of one topology share. Nothing in it is written on the path of a tuple.
struct Environment : TopologyRuntime::Services {
  const TopologyLayout& layout;
  Coordination coordination;
  FaultInjector faults;
  /// This is null unless explanations are on.
  std::unique_ptr<Journal> journal;
  Network network{layout, scheduler};
  RuntimeStatus status = {};
  /// The component of such a call is never destroyed, so threads of its own may go on using its collector. The
  /// executors' exits publish it.
  std::atomic<bool> hasAbandonedCall{false};
  std::vector<std::uint32_t> taskNames = scheduler.nameTasks(layout);

  void commandDone() const {
    if (status.commandsWatched.load()) listener.changed();
  }
};

}  // namespace teacup
