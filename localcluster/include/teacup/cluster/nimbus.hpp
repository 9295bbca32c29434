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

  virtual void activate(const std::string& name) = 0;
  virtual void deactivate(const std::string& name) = 0;
  virtual void rebalance(const std::string& name, const RebalanceOptions& options) = 0;
  virtual ClusterInfo getClusterInfo() = 0;
  virtual TopologyInfo getTopologyInfo(const std::string& nameOrId) = 0;

 protected:
  virtual std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                             const SubmitOptions& options) = 0;
  virtual void kill(const std::string& name, const KillOptions& options) = 0;
};

}  // namespace teacup
