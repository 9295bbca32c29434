#pragma once

#include <teacup/components/metrics.hpp>
#include <teacup/config/config.hpp>
#include <teacup/time.hpp>

namespace teacup {

/// docs/cluster.md has the state machine.
enum class TopologyStatus { Active, Inactive, Rebalancing, Upgrading, Killed, Failed };

/// "ACTIVE", "INACTIVE", …
std::string_view toString(TopologyStatus status);

/// Totals since the submission. Ticks, checkpoints and watermarks count only as transferred.
struct Counts {
  std::uint64_t emitted = 0;
  /// One for each receiver of each tuple.
  std::uint64_t transferred = 0;
  /// Those of the transferred that went to another worker.
  std::uint64_t crossWorker = 0;
  std::uint64_t executed = 0;
  /// A bolt's inputs, or a spout's trees.
  std::uint64_t acked = 0;
  std::uint64_t failed = 0;
  // At this moment.
  std::uint64_t queued = 0;
  std::uint64_t pending = 0;
  /// Inputs that came too late for a window.
  std::uint64_t late = 0;

  Counts& operator+=(const Counts& other);
};

struct ErrorInfo {
  TimePoint time;
  std::string message;
};

struct TaskInfo : Counts {
  int id = 0;
  std::string component;
  /// "" while it has none.
  std::string worker;
  std::uint64_t starts = 0;
  std::uint64_t queueCapacity = 0;
  bool backedUp = false;
  /// The time that its turns have taken.
  Duration busy = {};
  /// A spout's mean time from emit to ack, over a sample of its trees.
  Duration completeLatency = {};
  /// Tuples by receiving component.
  std::map<std::string, std::uint64_t> sentTo;
  /// The latest ten.
  std::vector<ErrorInfo> errors;
  std::vector<MetricSnapshot> metrics;
};

struct ExecutorInfo {
  std::string component;
  int firstTask;
  int lastTask;
  std::string worker;
};

struct WorkerInfo {
  /// "supervisor:port"
  std::string id;
  std::string supervisor;
  int port;
  /// Whether it runs the new code of an open upgrade.
  bool upgraded = false;
};

struct TopologySummary {
  std::string id;
  std::string name;
  TopologyStatus status = TopologyStatus::Active;
  Duration uptime = {};
  int numTasks = 0;
  int numExecutors = 0;
  int numWorkers = 0;
  /// Says so when there are too few slots; otherwise "".
  std::string schedulerStatus;
  bool complete = false;
};

struct TopologyInfo : TopologySummary {
  /// Why its status is Failed.
  std::string failure;
  /// The latest statuses, oldest first.
  std::vector<TopologyStatus> statusHistory;
  /// In the order of their ids.
  std::vector<TaskInfo> tasks;
  std::vector<ExecutorInfo> executors;
  std::vector<WorkerInfo> workers;
  Config conf;

  /// The sum over one component's tasks.
  Counts countsOf(std::string_view component) const;
};

struct SupervisorInfo {
  std::string id;
  int slots;
  int usedSlots;
};

struct ClusterInfo {
  Duration uptime = {};
  std::vector<SupervisorInfo> supervisors;
  std::vector<TopologySummary> topologies;
};

/// A table with a row for each component.
std::string statsTable(const TopologyInfo& info);

}  // namespace teacup
