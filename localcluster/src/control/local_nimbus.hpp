#pragma once

#include "control/topology_controller.hpp"
#include "scheduling/simulated_scheduler.hpp"

namespace teacup {

/// Keeps a local cluster's topologies by name, and passes operations from a caller's thread to their controllers.
class LocalNimbus {
 public:
  using Operation = std::function<void(TopologyController&)>;

  explicit LocalNimbus(ClusterOptions options);

  Scheduler& scheduler() const { return *scheduler_; }
  /// It is null on real threads.
  SimulatedScheduler* simulator() const { return simulator_; }
  Supervisors& supervisors() { return supervisors_; }
  std::size_t failures() const { return failures_.load(); }
  Duration uptime() const { return scheduler_->now() - startedAt_; }
  void setSampling(bool on);

  std::shared_ptr<TopologyController> find(const std::string& nameOrId) const;
  std::vector<std::shared_ptr<TopologyController>> controllers() const;
  /// Runs `operation` on the controller's fiber. Unless the caller is one of the cluster's own, waits, and
  /// rethrows.
  void call(const std::shared_ptr<TopologyController>& controller, Operation operation);

  std::string submit(const std::string& name, const Config& submitted, const StormTopology& topology,
                     const SubmitOptions& options);
  void kill(const std::string& name, const KillOptions& options);
  void shutdown();
  void killSupervisor(const std::string& id);
  /// Waits for each topology to be idle. Returns false if that has to be asked again.
  bool awaitIdleControllers();
  /// Offers free slots to the topologies that lack some.
  void offerSlots();

 private:
  std::shared_ptr<Outcome> post(const std::shared_ptr<TopologyController>& controller, Operation operation);
  void await(TopologyController& controller, const Outcome& outcome);
  void remove(TopologyController& controller, std::optional<int> waitSeconds);
  void reassign(const std::vector<std::shared_ptr<TopologyController>>& controllers);

  ClusterOptions options_;
  std::unique_ptr<Scheduler> scheduler_;
  SimulatedScheduler* simulator_;
  TimePoint startedAt_;
  Supervisors supervisors_;
  // These order nothing.
  std::atomic<std::size_t> failures_{0};
  std::atomic<bool> sampling_{false};

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<TopologyController>> controllers_;
  std::uint64_t submissions_ = 0;
  bool closed_ = false;
};

}  // namespace teacup
