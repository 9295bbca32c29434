#pragma once

#include <teacup/config/layers.hpp>
#include <teacup/runtime/simulation.hpp>

#include <functional>

namespace teacup {

enum class TopologyInitialStatus { Active, Inactive };

struct SubmitOptions {
  /// An inactive topology opens its spouts only when it is activated.
  TopologyInitialStatus initial_status = TopologyInitialStatus::Active;
  /// It is told of each piece of an upload, in bytes. A local cluster uploads nothing.
  std::function<void(const std::string& file, std::uint64_t sent, std::uint64_t total)> progress = {};
};

struct KillOptions {
  /// The drain may take this long. The default is the message timeout.
  std::optional<int> wait_secs = {};
  /// This is Storm's way to set it.
  void set_wait_secs(int seconds) { wait_secs = seconds; }
};

/// What is not set stays as it is.
struct RebalanceOptions {
  /// The drain may take this long. The default is the message timeout.
  std::optional<int> wait_secs = {};
  /// A local cluster takes no more than there are slots and executors.
  std::optional<int> num_workers = {};
  /// The keys are component ids. A component gets no more executors than it has tasks.
  std::map<std::string, int> num_executors = {};
  /// Has a local cluster clean up each task and make it anew, as Storm does, instead of moving it with its memory.
  bool restart_tasks = false;
  /// Gives these components other numbers of tasks, and as many executors unless `num_executors` says otherwise. A
  /// local cluster then makes every task anew, and checkpointed state follows its keys.
  std::map<std::string, int> num_tasks = {};
};

/// Chooses the workers for one step of a gray upgrade. The first option that is set counts. If none is set, the
/// step takes all workers.
struct UpgradeOptions {
  /// Takes the workers with these ids.
  std::vector<std::string> workers = {};
  /// Takes the workers that hold a task of this component.
  std::string component = {};
  /// Takes this many of the workers that still run the old code.
  int worker_num = 0;
};

struct ClusterOptions {
  /// Without a simulation, the cluster runs on real threads.
  std::optional<Simulation> simulation = {};
  /// Without a number, the cluster adds a supervisor whenever it runs out of slots.
  std::optional<int> supervisors = {};
  /// A supervisor has this many slots unless it is given another number.
  int slotsPerSupervisor = 4;
  /// These layers of config lie below and above each submission's own.
  ConfigLayers layers = {};
};

}  // namespace teacup
