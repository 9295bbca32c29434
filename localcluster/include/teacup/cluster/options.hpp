#pragma once

#include <teacup/config/layers.hpp>
#include <teacup/runtime/simulation.hpp>

#include <functional>

namespace teacup {

enum class TopologyInitialStatus { Active, Inactive };

struct SubmitOptions {
  /// An inactive topology opens its spouts only when it is activated.
  TopologyInitialStatus initial_status = TopologyInitialStatus::Active;
  /// Told of each piece of an upload, in bytes. A local cluster uploads nothing.
  std::function<void(const std::string& file, std::uint64_t sent, std::uint64_t total)> progress = {};
};

struct KillOptions {
  /// The longest drain; by default, the message timeout.
  std::optional<int> wait_secs = {};
  void set_wait_secs(int seconds) { wait_secs = seconds; }
};

struct RebalanceOptions {
  std::optional<int> wait_secs = {};
  std::optional<int> num_workers = {};
  /// By component; at most its number of tasks.
  std::map<std::string, int> num_executors = {};
  /// Has a local cluster clean up each task and make it anew, as Storm does, instead of moving it with its memory.
  bool restart_tasks = false;
};

/// Which workers one step of a gray upgrade takes. The first of these that is set counts; with none, all workers.
struct UpgradeOptions {
  std::vector<std::string> workers = {};
  /// The workers that hold a task of this component.
  std::string component = {};
  int worker_num = 0;
};

struct ClusterOptions {
  std::optional<Simulation> simulation = {};
  /// Unset, the cluster adds a supervisor whenever it runs out of slots.
  std::optional<int> supervisors = {};
  int slotsPerSupervisor = 4;
  ConfigLayers layers = {};
};

}  // namespace teacup
