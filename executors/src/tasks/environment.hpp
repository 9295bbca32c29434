#pragma once

#include "tasks/fault_injector.hpp"
#include "tasks/topology_runtime.hpp"
#include "transport/network.hpp"

namespace teacup {

/// What the tasks of one topology share. Nothing in it is written on the path of a tuple.
struct Environment : TopologyRuntime::Services {
  const TopologyLayout& layout;
  FaultInjector faults;
  /// Null unless explanations are on.
  std::unique_ptr<Journal> journal;
  Network network{layout, scheduler};
  RuntimeStatus status = {};

  void commandDone() const {
    if (status.commandsWatched.load()) listener.changed();
  }
};

}  // namespace teacup
