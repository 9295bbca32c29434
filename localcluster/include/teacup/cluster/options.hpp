#pragma once

#include <teacup/config/layers.hpp>
#include <teacup/runtime/simulation.hpp>

#include <functional>

namespace teacup {

/// Whether a topology's spouts start at once.
enum class TopologyInitialStatus { Active, Inactive };

/// For a submission.
struct SubmitOptions {
  /// An inactive topology opens its spouts only when it is activated.
  TopologyInitialStatus initial_status = TopologyInitialStatus::Active;
  /// Told of each piece of an upload, in bytes. A local cluster uploads nothing.
  std::function<void(const std::string& file, std::uint64_t sent, std::uint64_t total)> progress = {};
};

/// For a kill.
struct KillOptions {
  /// The longest drain; by default, the message timeout.
  std::optional<int> wait_secs = {};
  /// Storm's way to set it.
  void set_wait_secs(int seconds) { wait_secs = seconds; }
};

/// For a rebalance. What is not set stays as it is.
struct RebalanceOptions {
  /// As for a kill.
  std::optional<int> wait_secs = {};
  /// A local cluster takes no more than there are slots and executors.
  std::optional<int> num_workers = {};
  /// By component; at most its number of tasks.
  std::map<std::string, int> num_executors = {};
  /// Has a local cluster clean up each task and make it anew, as Storm does, instead of moving it with its memory.
  bool restart_tasks = false;
};

/// Which workers one step of a gray upgrade takes. The first of these that is set counts; with none, all workers.
struct UpgradeOptions {
  /// By their ids.
  std::vector<std::string> workers = {};
  /// The workers that hold a task of this component.
  std::string component = {};
  /// So many of the workers that still run the old code.
  int worker_num = 0;
};

/// For a LocalCluster.
struct ClusterOptions {
  /// Unset, it runs on real threads.
  std::optional<Simulation> simulation = {};
  /// Unset, the cluster adds a supervisor whenever it runs out of slots.
  std::optional<int> supervisors = {};
  /// For each supervisor that is not given a number.
  int slotsPerSupervisor = 4;
  /// The config around each submission's own.
  ConfigLayers layers = {};
};

}  // namespace teacup
