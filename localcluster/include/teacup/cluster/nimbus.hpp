#pragma once

#include <teacup/cluster/info.hpp>
#include <teacup/cluster/options.hpp>
#include <teacup/graph/storm_topology.hpp>

namespace teacup {

/// What a local cluster and Apache Storm both do. An unknown name throws NotAliveException.
class Nimbus {
 public:
  Nimbus() = default;
  Nimbus(const Nimbus&) = delete;
  Nimbus& operator=(const Nimbus&) = delete;
  virtual ~Nimbus() = default;

  /// Returns the topology's id. Throws InvalidTopologyException or AlreadyAliveException, and then changes nothing.
  /// With topology.hot.deploy.enable or topology.upgrade in the config, it replaces or upgrades a running topology.
  std::string submitTopology(const std::string& name, const Config& conf, const StormTopology& topology,
                             const SubmitOptions& options = {}) {
    return submit(name, conf, topology, options);
  }
  /// Deactivates the spouts, drains, and returns when the topology has gone.
  void killTopology(const std::string& name, const KillOptions& options = {}) { kill(name, options); }

  /// Has the topology's spouts asked for tuples again.
  virtual void activate(const std::string& name) = 0;
  /// Stops asking its spouts for tuples. Those under way go on.
  virtual void deactivate(const std::string& name) = 0;
  /// Changes its numbers of workers and executors.
  virtual void rebalance(const std::string& name, const RebalanceOptions& options) = 0;
  /// Its supervisors and topologies.
  virtual ClusterInfo getClusterInfo() = 0;
  /// Throws NotAliveException if there is no such topology.
  virtual TopologyInfo getTopologyInfo(const std::string& nameOrId) = 0;

 protected:
  /// What each way to submit comes down to. Returns the topology's id.
  virtual std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                             const SubmitOptions& options) = 0;
  /// What each way to kill comes down to.
  virtual void kill(const std::string& name, const KillOptions& options) = 0;
};

}  // namespace teacup
