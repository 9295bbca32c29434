#pragma once

#include <teacup/cluster/info.hpp>
#include <teacup/cluster/options.hpp>
#include <teacup/graph/storm_topology.hpp>

namespace teacup {

/// A local cluster and Apache Storm both have these operations. An unknown name throws NotAliveException.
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
  /// Stops asking the spouts for tuples. The tuples that are under way go on.
  virtual void deactivate(const std::string& name) = 0;
  /// Changes the topology's numbers of workers and executors.
  virtual void rebalance(const std::string& name, const RebalanceOptions& options) = 0;
  virtual ClusterInfo getClusterInfo() = 0;
  /// Throws NotAliveException if there is no such topology.
  virtual TopologyInfo getTopologyInfo(const std::string& nameOrId) = 0;

 protected:
  /// Every way to submit calls this. It returns the topology's id.
  virtual std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                             const SubmitOptions& options) = 0;
  /// Every way to kill calls this.
  virtual void kill(const std::string& name, const KillOptions& options) = 0;
};

}  // namespace teacup
