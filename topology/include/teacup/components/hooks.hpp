#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// One emit. It is valid during the hook's call.
struct EmitInfo {
  int taskId;
  std::string_view stream;
  ValuesView values;
  /// The tasks that receive the tuple.
  std::span<const int> outTasks;
  /// The tuple's number for LocalCluster::lineage(); 0 unless explanations are on.
  std::uint64_t tupleId;
  /// The number of the tuple's first anchor or, without one, of the input that was being executed; or 0.
  std::uint64_t parentId = 0;
};

/// Watches one task, and is called on that task's fiber.
class ITaskHook {
 public:
  virtual ~ITaskHook() = default;
  /// Is called before the task's component is made.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// Is called after the component's cleanup or close.
  virtual void cleanup() {}
  virtual void emit(const EmitInfo& /*info*/) {}
  ///@{
  /// Is called before the spout is given the ack or the fail.
  virtual void spoutAck(const Value& /*messageId*/) {}
  virtual void spoutFail(const Value& /*messageId*/) {}
  ///@}
  /// Is called after each execute, with the time that it took.
  virtual void boltExecute(const Tuple& /*input*/, Duration /*latency*/) {}
  ///@{
  /// Is called the first time that a bolt acks or fails an input.
  virtual void boltAck(const Tuple& /*input*/) {}
  virtual void boltFail(const Tuple& /*input*/) {}
  ///@}
  /// Is called when the component throws, or calls reportError().
  virtual void error(std::string_view /*message*/) {}
};
/// This is Storm's name for the same class.
using BaseTaskHook = ITaskHook;

/// What a worker hook is told.
struct WorkerContext {
  /// The topology's id.
  std::string stormId;
  /// It has the form "supervisor:port".
  std::string workerId;
  /// The tasks that run in this worker.
  std::vector<int> tasks;
};

/// Each worker has its own copy. It starts before the worker's tasks and, unless the worker is killed, shuts down
/// after them.
class IWorkerHook {
 public:
  virtual ~IWorkerHook() = default;
  /// Is called before the worker's tasks start.
  virtual void start(const Config& /*conf*/, const WorkerContext& /*context*/) {}
  /// Is called after the worker's tasks have stopped.
  virtual void shutdown() {}
};
/// This is Storm's name for the same class.
using BaseWorkerHook = IWorkerHook;

}  // namespace teacup
