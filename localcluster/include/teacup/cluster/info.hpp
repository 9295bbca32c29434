#pragma once

#include <teacup/components/metrics.hpp>
#include <teacup/config/config.hpp>
#include <teacup/time.hpp>

#include <optional>

namespace teacup {

/// docs/cluster.md has the state machine.
enum class TopologyStatus { Active, Inactive, Rebalancing, Upgrading, Killed, Failed };

/// Returns Storm's name for the status: "ACTIVE", "INACTIVE", …
std::string_view toString(TopologyStatus status);

/// The counts are totals since the submission. Ticks, checkpoints and watermarks count only as transferred.
struct Counts {
  /// Each emit counts once.
  std::uint64_t emitted = 0;
  /// A tuple counts once for each of its receivers.
  std::uint64_t transferred = 0;
  /// This many of the transferred tuples went to another worker.
  std::uint64_t crossWorker = 0;
  std::uint64_t executed = 0;
  /// A bolt counts the inputs that it has acked, and a spout counts its trees.
  std::uint64_t acked = 0;
  /// It is counted as `acked` is. A tree that has timed out counts too.
  std::uint64_t failed = 0;
  /// This many inputs are waiting at this moment.
  std::uint64_t queued = 0;
  /// This many of a spout's trees have no answer at this moment.
  std::uint64_t pending = 0;
  /// This many inputs came too late for a window.
  std::uint64_t late = 0;
  ///@{
  /// This many of the emits and the executes were undone by a return to a checkpoint with barriers, and so are done
  /// again.
  std::uint64_t undoneEmits = 0;
  std::uint64_t undoneExecutes = 0;
  ///@}
  /// This many times, a window has fired.
  std::uint64_t firings = 0;

  Counts& operator+=(const Counts& other);
};

/// An error is an exception that a task has thrown, or a message that it gave to reportError().
struct ErrorInfo {
  /// It is measured on the cluster's clock.
  TimePoint time;
  std::string message;
};

/// Describes one task at one moment.
struct TaskInfo : Counts {
  int id = 0;
  std::string component;
  /// It is empty while the task has no worker.
  std::string worker;
  /// The task's component has been made this many times.
  std::uint64_t starts = 0;
  /// The task's queue takes this many tuples.
  std::uint64_t queueCapacity = 0;
  /// It is true while a full queue downstream is holding the task back.
  bool backedUp = false;
  /// The task's turns have taken this long in all.
  Duration busy = {};
  /// This is a spout's mean time from emit to ack, over a sample of its trees.
  Duration completeLatency = {};
  /// Counts the tuples that the task has sent to each component.
  std::map<std::string, std::uint64_t> sentTo;
  /// Only the latest ten are kept.
  std::vector<ErrorInfo> errors;
  /// These are the metrics that the component has registered.
  std::vector<MetricSnapshot> metrics;
  /// The sample behind completeLatency has this many trees.
  std::uint64_t timedTrees = 0;
  /// The trees of that sample took this long in all.
  Duration timedLatency = {};
  /// Only a task on event time has a watermark.
  std::optional<std::int64_t> watermark = {};
  /// Counts the tuples in sentTo that were checkpoints, watermarks or other tuples of the runtime's own.
  std::map<std::string, std::uint64_t> systemSentTo = {};
  /// The task has been in its present turn for this long, which `busy` does not include yet.
  std::optional<Duration> presentTurn = {};
  /// The task has begun this many returns to a checkpoint. It is the checkpoints' spout, or a stateful spout.
  std::uint64_t rollbacks = 0;
  /// These are the causes of the latest ten.
  std::vector<ErrorInfo> rollbackCauses = {};
  /// In a typed stream, these are the names of the bolt's stages, each with the number of elements that have left
  /// it.
  std::vector<std::pair<std::string, std::uint64_t>> stages = {};
  ///@{
  /// These count the user's timers, and only while teacup.explain is on.
  std::uint64_t timersSet = 0;
  std::uint64_t timersRun = 0;
  ///@}
  ///@{
  /// In its turns, the task has used a core for this long, and has waited inside its calls for this long. They are
  /// measured only while teacup.measure.work is on.
  Duration computing = {};
  Duration waiting = {};
  ///@}
};

/// An executor is a fiber that runs some tasks of one component.
struct ExecutorInfo {
  std::string component;
  ///@{
  /// The executor runs these two tasks and all those between them.
  int firstTask;
  int lastTask;
  ///@}
  std::string worker;
};

/// A worker is a group of executors that stands for one of Storm's processes.
struct WorkerInfo {
  /// It has the form "supervisor:port".
  std::string id;
  std::string supervisor;
  /// The port only numbers the worker's slot. Nothing listens there.
  int port;
  /// It is true if the worker runs the new code of an open upgrade.
  bool upgraded = false;
};

struct CheckpointInfo {
  /// Checkpoints are numbered from 0.
  std::int64_t txid;
  /// The checkpoint was stored this long ago.
  Duration age;
};

struct TopologySummary {
  /// It is new at each submission, and at each hot deploy.
  std::string id;
  std::string name;
  TopologyStatus status = TopologyStatus::Active;
  /// It is measured on the cluster's clock.
  Duration uptime = {};
  ///@{
  /// These include the runtime's own.
  int numTasks = 0;
  int numExecutors = 0;
  int numWorkers = 0;
  ///@}
  /// It is empty unless there are too few slots, and then says so.
  std::string schedulerStatus;
  /// It is true if awaitCompletion() would return.
  bool complete = false;
};

struct TopologyInfo : TopologySummary {
  /// If the status is Failed, this says why.
  std::string failure;
  /// Holds the latest statuses, oldest first.
  std::vector<TopologyStatus> statusHistory;
  /// The tasks are in the order of their ids.
  std::vector<TaskInfo> tasks;
  /// The executors are in the order of their tasks.
  std::vector<ExecutorInfo> executors;
  std::vector<WorkerInfo> workers;
  /// All layers of the config have been applied.
  Config conf;
  /// This is the latest checkpoint that the topology has stored since its submission.
  std::optional<CheckpointInfo> checkpoint = {};

  /// Returns the sum over one component's tasks.
  Counts countsOf(std::string_view component) const;
};

/// A supervisor stands for one of Storm's machines.
struct SupervisorInfo {
  /// LocalCluster::killSupervisor() takes this id.
  std::string id;
  /// Each slot can hold one worker.
  int slots;
  int usedSlots;
};

/// Describes a cluster at one moment.
struct ClusterInfo {
  /// It is measured on the cluster's clock.
  Duration uptime = {};
  /// Supervisors that have been killed are left out.
  std::vector<SupervisorInfo> supervisors;
  /// Topologies that have been killed are left out.
  std::vector<TopologySummary> topologies;
};

/// Returns a table with a row for each component.
std::string statsTable(const TopologyInfo& info);

}  // namespace teacup
