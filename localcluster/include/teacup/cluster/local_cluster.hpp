#pragma once

#include <teacup/cluster/nimbus.hpp>
#include <teacup/runtime/trace.hpp>

namespace teacup {

class LocalNimbus;

/// A tuple that a bolt has received.
struct SampledTuple {
  int task;
  GlobalStreamId source;
  Values values;
};

/// A cluster inside this process. Any thread may call it. Called from one of the cluster's own tasks, an operation
/// starts and returns without waiting, and a wait throws. A topology's id serves wherever its name does.
class LocalCluster : public Nimbus {
 public:
  LocalCluster();
  explicit LocalCluster(Simulation simulation);
  explicit LocalCluster(ClusterOptions options);
  /// Shuts down.
  ~LocalCluster() override;

  /// Until every spout has finished, no tree is pending and no tuple is under way. Throws TopologyFailedException,
  /// NotAliveException if it is killed first, and in a simulation TopologyStalledException.
  void awaitCompletion(const std::string& name);
  /// False if the time, on the cluster's clock, runs out first.
  bool awaitCompletion(const std::string& name, Duration limit);
  /// The same for all topologies at once, with those that are killed meanwhile left out.
  bool awaitAll(Duration limit = Duration::max());
  /// Until nothing can run without time passing. Throws TopologyFailedException while any topology has failed.
  void waitForIdle();
  /// Stops every topology without a drain, runs each close and cleanup, and ends the threads.
  void shutdown();

  void activate(const std::string& name) override;
  void deactivate(const std::string& name) override;
  void rebalance(const std::string& name, const RebalanceOptions& options) override;
  ClusterInfo getClusterInfo() override;
  TopologyInfo getTopologyInfo(const std::string& nameOrId) override;
  std::shared_ptr<const StormTopology> getTopology(const std::string& name);
  /// How many exceptions have failed a topology or escaped a cleanup.
  std::size_t failureCount() const;
  TimePoint now() const;

  /// Returns its id. By default it has ClusterOptions::slotsPerSupervisor.
  std::string addSupervisor(std::optional<int> slots = {});
  void killSupervisor(const std::string& id);
  /// Its tasks lose their memory and queues, get no cleanup, and start again.
  void killWorker(const std::string& workerId);

  /// The next step of an open gray upgrade.
  void continueUpgrade(const std::string& name, const UpgradeOptions& options);
  /// Upgrades the remaining workers, and closes the upgrade.
  void completeUpgrade(const std::string& name);
  void rollbackUpgrade(const std::string& name);

  // For a simulation alone; otherwise they throw teacup::Error.
  bool isSimulated() const;
  /// Runs all that can run, at each moment up to `length` from now.
  void advanceClusterTime(Duration length);
  /// One turn of one task, which by default is one call. False if none can run without time passing.
  bool step();
  /// Steps until `done`. False if the cluster goes idle first.
  bool runUntil(const std::function<bool()>& done);
  std::uint64_t steps() const;
  /// The decisions so far, for Simulation::replay.
  Schedule schedule();

  /// What keeps the topology from completing, and why its latest trees timed out.
  std::string explain(const std::string& name);
  // These need teacup.explain, which a simulation has on by default; otherwise they throw teacup::Error.
  std::vector<std::string> warnings(const std::string& name);
  std::vector<TraceEvent> events(const std::string& name, std::size_t latest = SIZE_MAX);
  /// The tuples on their way to one task, in the order of their emits.
  std::vector<TupleRecord> queuedTuples(const std::string& name, int task, std::size_t most = SIZE_MAX);
  std::vector<PendingTree> pendingTrees(const std::string& name, std::size_t most = SIZE_MAX);
  std::vector<TupleRecord> tupleTree(const std::string& name, std::uint64_t tuple, std::size_t most = SIZE_MAX);
  /// A tuple's way back to its spout tuples.
  std::string lineage(const std::string& name, std::uint64_t tuple);
  /// The same from a copy of what is known now, which outlives the cluster.
  std::function<std::string(std::uint64_t tuple)> lineages(const std::string& name);
  /// The latest events in the Trace Event format that Perfetto opens.
  std::string perfettoTrace(const std::string& name);

  /// Has each bolt task keep its latest 256 samples, taken at most once a millisecond. A value of over
  /// 4 KiB is kept as the start of its text.
  void setSampling(bool on);
  std::vector<SampledTuple> sampledTuples(const std::string& name, const std::string& component);

 protected:
  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override;
  void kill(const std::string& name, const KillOptions& options) override;

 private:
  std::unique_ptr<LocalNimbus> nimbus_;
};

}  // namespace teacup
