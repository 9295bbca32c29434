#pragma once

#include <teacup/cluster/nimbus.hpp>
#include <teacup/components/task_contents.hpp>
#include <teacup/runtime/trace.hpp>
#include <teacup/values/tuple.hpp>

namespace teacup {

class LocalNimbus;

struct SampledTuple {
  /// This task has received the tuple.
  int task;
  GlobalStreamId source;
  Values values;
  /// The sample stands for this many of the task's inputs.
  double weight = 1;
};

/// Runs topologies inside this process. Any thread may call it. Called from one of the cluster's own tasks, an
/// operation starts and returns without waiting, and a wait throws. A topology's id serves wherever its name does.
class LocalCluster : public Nimbus {
 public:
  LocalCluster();
  /// A simulated cluster runs on its caller's thread, and only while the caller waits.
  explicit LocalCluster(Simulation simulation);
  explicit LocalCluster(ClusterOptions options);
  /// Calls shutdown().
  ~LocalCluster() override;

  /// Waits until every spout has finished, no tree is pending and no tuple is under way. Throws
  /// TopologyFailedException, NotAliveException if it is killed first, and in a simulation
  /// TopologyStalledException.
  void awaitCompletion(const std::string& name);
  /// Returns false if the time, on the cluster's clock, runs out first.
  bool awaitCompletion(const std::string& name, Duration limit);
  /// Waits for all topologies to complete, apart from those that are killed meanwhile.
  bool awaitAll(Duration limit = Duration::max());
  /// Waits until nothing can run without time passing. Throws TopologyFailedException while any topology has
  /// failed.
  void waitForIdle();
  /// Stops every topology without a drain, runs each close and cleanup, and ends the threads.
  void shutdown();

  void activate(const std::string& name) override;
  void deactivate(const std::string& name) override;
  void rebalance(const std::string& name, const RebalanceOptions& options) override;
  ClusterInfo getClusterInfo() override;
  TopologyInfo getTopologyInfo(const std::string& nameOrId) override;
  /// Returns the graph that is running under that name.
  std::shared_ptr<const StormTopology> getTopology(const std::string& name);
  /// Counts the exceptions that have failed a topology or escaped a cleanup.
  std::size_t failureCount() const;
  /// Reads the cluster's clock: the system's, or in a simulation a virtual one that starts at 0.
  TimePoint now() const;

  /// Returns the supervisor's id. By default it has ClusterOptions::slotsPerSupervisor.
  std::string addSupervisor(std::optional<int> slots = {});
  /// The supervisor's workers die, and their tasks start again wherever there are slots.
  void killSupervisor(const std::string& id);
  /// The worker's tasks lose their memory and queues, get no cleanup, and start again.
  void killWorker(const std::string& workerId);

  /// Takes the next step of an open gray upgrade.
  void continueUpgrade(const std::string& name, const UpgradeOptions& options);
  /// Upgrades the remaining workers, and closes the upgrade.
  void completeUpgrade(const std::string& name);
  /// Puts the old code back on every worker, and closes the upgrade.
  void rollbackUpgrade(const std::string& name);

  bool isSimulated() const;

  // The calls from here to schedule() need a simulation; otherwise they throw teacup::Error.
  /// Runs all that can run, at each moment up to `length` from now.
  void advanceClusterTime(Duration length);
  /// Runs one turn of one task, which by default is one call. Returns false if none can run without time passing.
  bool step();
  /// If nothing can run, moves the clock to the next timer, but by no more than `most`, and runs nothing. Returns
  /// whether any timer is set.
  bool skipIdleTime(Duration most);
  /// While they are paused, none of the simulation's faults strikes.
  void pauseFaults(bool paused);
  /// Steps until `done` holds. Returns false if the cluster goes idle first.
  bool runUntil(const std::function<bool()>& done);
  std::uint64_t steps() const;
  /// Returns the decisions so far, for Simulation::replay.
  Schedule schedule();

  /// Says what keeps the topology from completing, and why its latest trees timed out.
  std::string explain(const std::string& name);
  // The calls from here to perfettoTrace() need teacup.explain, which a simulation has on by default; otherwise
  // they throw teacup::Error.
  /// Lists likely mistakes, such as a second ack or a missing anchor.
  std::vector<std::string> warnings(const std::string& name);
  /// Returns the latest events that are remembered, oldest first.
  std::vector<TraceEvent> events(const std::string& name, std::size_t latest = SIZE_MAX);
  /// Returns the remembered events that match the query, oldest first.
  std::vector<TraceEvent> findEvents(const std::string& name, const EventQuery& query);
  /// Returns what a component has emitted so far, in the order of the emits. Throws teacup::Error for an unknown
  /// component or stream, and once the topology has emitted more than teacup.explain.limit remembers.
  std::vector<Values> readTuples(const std::string& name, const std::string& component,
                                 std::string_view stream = kDefaultStream);
  /// Returns a sentence for each task that has set a timer which has yet to run.
  std::vector<std::string> pendingTimers(const std::string& name);
  /// In a simulation, returns the last step in which one of the topology's tasks had something to do.
  TaskTurn lastTurn(const std::string& name);
  /// Returns the tuples on their way to one task, in the order of their emits.
  std::vector<TupleRecord> queuedTuples(const std::string& name, int task, std::size_t most = SIZE_MAX);
  /// Returns the trees that have no answer yet, and what each waits for.
  std::vector<PendingTree> pendingTrees(const std::string& name, std::size_t most = SIZE_MAX);
  /// Returns the whole tree that a tuple is in, parents first.
  std::vector<TupleRecord> tupleTree(const std::string& name, std::uint64_t tuple, std::size_t most = SIZE_MAX);
  /// Describes a tuple's way back to its spout tuples.
  std::string lineage(const std::string& name, std::uint64_t tuple);
  /// Returns lineage() as a function over a copy of what is known now. The function may outlive the cluster.
  std::function<std::string(std::uint64_t tuple)> lineages(const std::string& name);
  /// Returns the latest events in the Trace Event format that Perfetto opens.
  std::string perfettoTrace(const std::string& name);

  /// Returns a page of each table that shows what a task holds: "State", "Open windows", "Timers" and "Event time".
  /// On real threads the task reads them between two of its calls, and teacup::Error is thrown if that takes over a
  /// second.
  std::vector<ContentsTable> taskContents(const std::string& name, int task, const ContentsQuery& query = {});

  /// Has each bolt task keep its latest 256 samples: at first of each tuple, and in the end of one a millisecond. A
  /// value of over 4 KiB is kept as the start of its text.
  void setSampling(bool on);
  /// Returns the samples of each of a component's tasks: see setSampling().
  std::vector<SampledTuple> sampledTuples(const std::string& name, const std::string& component);

 protected:
  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override;
  void kill(const std::string& name, const KillOptions& options) override;

 private:
  std::unique_ptr<LocalNimbus> nimbus_;
};

}  // namespace teacup
