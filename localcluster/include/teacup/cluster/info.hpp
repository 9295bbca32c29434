#pragma once

#include <teacup/components/metrics.hpp>
#include <teacup/config/config.hpp>
#include <teacup/time.hpp>

#include <optional>

namespace teacup {

/// docs/cluster.md has the state machine.
enum class TopologyStatus { Active, Inactive, Rebalancing, Upgrading, Killed, Failed };

/// "ACTIVE", "INACTIVE", …
std::string_view toString(TopologyStatus status);

/// Totals since the submission. Ticks, checkpoints and watermarks count only as transferred.
struct Counts {
  /// One for each emit.
  std::uint64_t emitted = 0;
  /// One for each receiver of each tuple.
  std::uint64_t transferred = 0;
  /// Those of the transferred that went to another worker.
  std::uint64_t crossWorker = 0;
  /// A bolt's inputs.
  std::uint64_t executed = 0;
  /// A bolt's inputs, or a spout's trees.
  std::uint64_t acked = 0;
  /// As for `acked`. A tree that has timed out counts too.
  std::uint64_t failed = 0;
  /// Inputs that are waiting at this moment.
  std::uint64_t queued = 0;
  /// A spout's trees that have no answer at this moment.
  std::uint64_t pending = 0;
  /// Inputs that came too late for a window.
  std::uint64_t late = 0;

  /// Adds each count.
  Counts& operator+=(const Counts& other);
};

/// An exception of a task's, or what it gave to reportError().
struct ErrorInfo {
  /// On the cluster's clock.
  TimePoint time;
  /// Its text.
  std::string message;
};

/// One task, as it is at one moment.
struct TaskInfo : Counts {
  /// The task id.
  int id = 0;
  /// Its component's id.
  std::string component;
  /// "" while it has none.
  std::string worker;
  /// How often its component has been made.
  std::uint64_t starts = 0;
  /// How many tuples its queue takes.
  std::uint64_t queueCapacity = 0;
  /// Whether a full queue downstream is holding it back.
  bool backedUp = false;
  /// The time that its turns have taken.
  Duration busy = {};
  /// A spout's mean time from emit to ack, over a sample of its trees.
  Duration completeLatency = {};
  /// Tuples by receiving component.
  std::map<std::string, std::uint64_t> sentTo;
  /// The latest ten.
  std::vector<ErrorInfo> errors;
  /// Those that its component has registered.
  std::vector<MetricSnapshot> metrics;
  /// The size of the sample behind completeLatency.
  std::uint64_t timedTrees = 0;
  /// The sum of those trees' times.
  Duration timedLatency = {};
  /// Of a task on event time, once it has one.
  std::optional<std::int64_t> watermark = {};
  /// Those of sentTo that were checkpoints, watermarks or other tuples of the runtime's own.
  std::map<std::string, std::uint64_t> systemSentTo = {};
  /// For how long it has been in a turn that `busy` does not have yet.
  std::optional<Duration> presentTurn = {};
};

/// A fiber, which runs some tasks of one component.
struct ExecutorInfo {
  /// That component's id.
  std::string component;
  ///@{
  /// Its tasks are these, and those between.
  int firstTask;
  int lastTask;
  ///@}
  /// The id of its worker.
  std::string worker;
};

/// A group of executors that stands for one of Storm's processes.
struct WorkerInfo {
  /// "supervisor:port"
  std::string id;
  /// The id of its supervisor.
  std::string supervisor;
  /// The number of its slot. Nothing listens there.
  int port;
  /// Whether it runs the new code of an open upgrade.
  bool upgraded = false;
};

/// A checkpoint that has been stored.
struct CheckpointInfo {
  /// Its number, from 0.
  std::int64_t txid;
  /// How long ago it was stored.
  Duration age;
};

/// A topology, in brief.
struct TopologySummary {
  /// It is new at each submission, and at each hot deploy.
  std::string id;
  /// As it was submitted.
  std::string name;
  /// Where it is in its life.
  TopologyStatus status = TopologyStatus::Active;
  /// On the cluster's clock.
  Duration uptime = {};
  ///@{
  /// With the runtime's own.
  int numTasks = 0;
  int numExecutors = 0;
  int numWorkers = 0;
  ///@}
  /// Says so when there are too few slots; otherwise "".
  std::string schedulerStatus;
  /// Whether awaitCompletion() would return.
  bool complete = false;
};

/// A topology, with its tasks and their counts.
struct TopologyInfo : TopologySummary {
  /// Why its status is Failed.
  std::string failure;
  /// The latest statuses, oldest first.
  std::vector<TopologyStatus> statusHistory;
  /// In the order of their ids.
  std::vector<TaskInfo> tasks;
  /// In the order of their tasks.
  std::vector<ExecutorInfo> executors;
  /// Those that it has been given.
  std::vector<WorkerInfo> workers;
  /// With all layers applied.
  Config conf;
  /// The latest that it has stored since its submission.
  std::optional<CheckpointInfo> checkpoint = {};

  /// The sum over one component's tasks.
  Counts countsOf(std::string_view component) const;
};

/// What stands for one of Storm's machines.
struct SupervisorInfo {
  /// For LocalCluster::killSupervisor().
  std::string id;
  /// How many workers it can have.
  int slots;
  /// How many it has.
  int usedSlots;
};

/// A cluster, as it is at one moment.
struct ClusterInfo {
  /// On the cluster's clock.
  Duration uptime = {};
  /// Those that are alive.
  std::vector<SupervisorInfo> supervisors;
  /// Those that have been submitted and not killed.
  std::vector<TopologySummary> topologies;
};

/// A table with a row for each component.
std::string statsTable(const TopologyInfo& info);

}  // namespace teacup
