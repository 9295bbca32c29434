#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// One emit. It is valid during the hook's call.
struct EmitInfo {
  /// The task that emits.
  int taskId;
  /// The stream's id.
  std::string_view stream;
  /// What the tuple holds.
  ValuesView values;
  /// Its receivers.
  std::span<const int> outTasks;
  /// The tuple's number for LocalCluster::lineage(); 0 unless explanations are on.
  std::uint64_t tupleId;
};

/// Watches one task, and is called on that task's fiber.
class ITaskHook {
 public:
  virtual ~ITaskHook() = default;
  /// Before the task's component is made.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// After the component's cleanup or close.
  virtual void cleanup() {}
  /// At each emit.
  virtual void emit(const EmitInfo& /*info*/) {}
  ///@{
  /// Before the spout is given that answer.
  virtual void spoutAck(const Value& /*messageId*/) {}
  virtual void spoutFail(const Value& /*messageId*/) {}
  ///@}
  /// After each execute, with the time that it took.
  virtual void boltExecute(const Tuple& /*input*/, Duration /*latency*/) {}
  ///@{
  /// At a bolt's first answer to an input.
  virtual void boltAck(const Tuple& /*input*/) {}
  virtual void boltFail(const Tuple& /*input*/) {}
  ///@}
  /// For an exception of the component's, or what it gives to reportError().
  virtual void error(std::string_view /*message*/) {}
};
/// Storm's name for it.
using BaseTaskHook = ITaskHook;

/// What a worker hook is told.
struct WorkerContext {
  /// The topology's id.
  std::string stormId;
  /// "supervisor:port"
  std::string workerId;
  /// The worker's.
  std::vector<int> tasks;
};

/// Each worker has its own copy. It starts before the worker's tasks and, unless the worker is killed, shuts down
/// after them.
class IWorkerHook {
 public:
  virtual ~IWorkerHook() = default;
  /// Before the worker's tasks start.
  virtual void start(const Config& /*conf*/, const WorkerContext& /*context*/) {}
  /// After they have stopped.
  virtual void shutdown() {}
};
/// Storm's name for it.
using BaseWorkerHook = IWorkerHook;

}  // namespace teacup
