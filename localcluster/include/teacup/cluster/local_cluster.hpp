#pragma once

#include <teacup/cluster/nimbus.hpp>
#include <teacup/runtime/trace.hpp>
#include <teacup/values/tuple.hpp>

namespace teacup {

class LocalNimbus;

/// A tuple that a bolt has received.
struct SampledTuple {
  /// The task that has received it.
  int task;
  /// The stream that it came on.
  GlobalStreamId source;
  /// What it holds.
  Values values;
  /// How many of the task's inputs it stands for.
  double weight = 1;
};

/// A cluster inside this process. Any thread may call it. Called from one of the cluster's own tasks, an operation
/// starts and returns without waiting, and a wait throws. A topology's id serves wherever its name does.
class LocalCluster : public Nimbus {
 public:
  LocalCluster();
  /// One that runs on its caller's thread, and only while that waits.
  explicit LocalCluster(Simulation simulation);
  /// With its own supervisors or config.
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
  /// The graph that it is running.
  std::shared_ptr<const StormTopology> getTopology(const std::string& name);
  /// How many exceptions have failed a topology or escaped a cleanup.
  std::size_t failureCount() const;
  /// The cluster's clock: the system's, or in a simulation a virtual one that starts at 0.
  TimePoint now() const;

  /// Returns its id. By default it has ClusterOptions::slotsPerSupervisor.
  std::string addSupervisor(std::optional<int> slots = {});
  /// Its workers die, and their tasks start again wherever there are slots.
  void killSupervisor(const std::string& id);
  /// Its tasks lose their memory and queues, get no cleanup, and start again.
  void killWorker(const std::string& workerId);

  /// The next step of an open gray upgrade.
  void continueUpgrade(const std::string& name, const UpgradeOptions& options);
  /// Upgrades the remaining workers, and closes the upgrade.
  void completeUpgrade(const std::string& name);
  /// Puts the old code back on every worker, and closes the upgrade.
  void rollbackUpgrade(const std::string& name);

  // For a simulation alone; otherwise they throw teacup::Error.
  /// Whether it was made with a Simulation.
  bool isSimulated() const;
  /// Runs all that can run, at each moment up to `length` from now.
  void advanceClusterTime(Duration length);
  /// One turn of one task, which by default is one call. False if none can run without time passing.
  bool step();
  /// If nothing can run, moves the clock to the next timer, but by no more than `most`, and runs nothing. Returns
  /// whether any timer is set.
  bool skipIdleTime(Duration most);
  /// While they are paused, none of the simulation's faults strikes.
  void pauseFaults(bool paused);
  /// Steps until `done`. False if the cluster goes idle first.
  bool runUntil(const std::function<bool()>& done);
  /// How many steps it has taken.
  std::uint64_t steps() const;
  /// The decisions so far, for Simulation::replay.
  Schedule schedule();

  /// What keeps the topology from completing, and why its latest trees timed out.
  std::string explain(const std::string& name);
  // These need teacup.explain, which a simulation has on by default; otherwise they throw teacup::Error.
  /// Likely mistakes, such as a second ack or a missing anchor.
  std::vector<std::string> warnings(const std::string& name);
  /// The latest that are remembered, oldest first.
  std::vector<TraceEvent> events(const std::string& name, std::size_t latest = SIZE_MAX);
  /// Some of the events that are remembered, oldest first.
  std::vector<TraceEvent> findEvents(const std::string& name, const EventQuery& query);
  /// What a component has emitted so far, in the order of the emits. Throws teacup::Error for an unknown component
  /// or stream, and once the topology has emitted more than teacup.explain.limit remembers.
  std::vector<Values> readTuples(const std::string& name, const std::string& component,
                                 std::string_view stream = kDefaultStream);
  /// A sentence for each task that has set a timer which has yet to run.
  std::vector<std::string> pendingTimers(const std::string& name);
  /// In a simulation, the last step in which one of its tasks had something to do.
  TaskTurn lastTurn(const std::string& name);
  /// The tuples on their way to one task, in the order of their emits.
  std::vector<TupleRecord> queuedTuples(const std::string& name, int task, std::size_t most = SIZE_MAX);
  /// The trees that have no answer yet, and what each waits for.
  std::vector<PendingTree> pendingTrees(const std::string& name, std::size_t most = SIZE_MAX);
  /// The whole tree that a tuple is in, parents first.
  std::vector<TupleRecord> tupleTree(const std::string& name, std::uint64_t tuple, std::size_t most = SIZE_MAX);
  /// A tuple's way back to its spout tuples.
  std::string lineage(const std::string& name, std::uint64_t tuple);
  /// The same from a copy of what is known now, which outlives the cluster.
  std::function<std::string(std::uint64_t tuple)> lineages(const std::string& name);
  /// The latest events in the Trace Event format that Perfetto opens.
  std::string perfettoTrace(const std::string& name);

  /// Has each bolt task keep its latest 256 samples: at first of each tuple, and in the end of one a millisecond. A
  /// value of over 4 KiB is kept as the start of its text.
  void setSampling(bool on);
  /// The samples of each of a component's tasks: see setSampling().
  std::vector<SampledTuple> sampledTuples(const std::string& name, const std::string& component);

 protected:
  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override;
  void kill(const std::string& name, const KillOptions& options) override;

 private:
  std::unique_ptr<LocalNimbus> nimbus_;
};

}  // namespace teacup
