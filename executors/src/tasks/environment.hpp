#pragma once

#include "executors/src/observing/journal.hpp"
#include "executors/src/tasks/fault_injector.hpp"
#include "executors/src/transport/network.hpp"
#include "topology/src/components/shared_objects.hpp"

namespace teacup {

/// Whoever runs a topology. It is called from the tasks' fibers, and must only take note.
class RunListener {
 public:
  virtual ~RunListener() = default;
  /// A command is done, or the topology has gone quiet, while that was of interest.
  virtual void changed() = 0;
  /// `failure` holds a TopologyFailedException. The task has halted.
  virtual void taskFailed(int task, std::exception_ptr failure) = 0;
  /// The task has halted.
  virtual void faultStruck(int task, Fault::Kind kind) = 0;
};

/// What the tasks of one topology share. Nothing in it is written on the path of a tuple.
struct Environment {
  const TopologyLayout& layout;
  Scheduler& scheduler;
  const Log& log;
  SharedObjects& shared;
  RunListener& listener;
  FaultInjector faults;
  /// Null unless explanations are on.
  std::unique_ptr<Journal> journal;
  Network network{layout};

  // Sequentially consistent with the doorbells: a task that settles last sees that this is of interest, or whoever
  // takes an interest sees it settled.
  std::atomic<int> unfinishedSpouts{0};
  std::atomic<int> watchers{0};
  /// Grows whenever a spout ends its input, or emits after that.
  std::atomic<std::uint64_t> endings{0};
  /// Executors that have yet to take up their new tasks, and whether the listener waits for that or for a task's
  /// commands. Sequentially consistent, for the same reason.
  std::atomic<int> reassignments{0};
  std::atomic<bool> commandsWatched{false};
  /// Whether bolts keep samples of their input. It orders nothing.
  std::atomic<bool> sampling{false};

  void commandDone() {
    if (commandsWatched.load()) listener.changed();
  }
};

}  // namespace teacup
