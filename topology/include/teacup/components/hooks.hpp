#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

struct EmitInfo {
  int taskId;
  std::string_view stream;
  ValuesView values;
  std::span<const int> outTasks;
  /// The tuple's number for LocalCluster::lineage(); 0 unless explanations are on.
  std::uint64_t tupleId;
};

/// Watches one task, and is called on that task's fiber.
class ITaskHook {
 public:
  virtual ~ITaskHook() = default;
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  virtual void cleanup() {}
  virtual void emit(const EmitInfo& /*info*/) {}
  virtual void spoutAck(const Value& /*messageId*/) {}
  virtual void spoutFail(const Value& /*messageId*/) {}
  virtual void boltExecute(const Tuple& /*input*/, Duration /*latency*/) {}
  virtual void boltAck(const Tuple& /*input*/) {}
  virtual void boltFail(const Tuple& /*input*/) {}
  virtual void error(std::string_view /*message*/) {}
};
using BaseTaskHook = ITaskHook;

struct WorkerContext {
  std::string stormId;
  std::string workerId;
  std::vector<int> tasks;
};

/// Each worker has its own copy. It starts before the worker's tasks and, unless the worker is killed, shuts down
/// after them.
class IWorkerHook {
 public:
  virtual ~IWorkerHook() = default;
  virtual void start(const Config& /*conf*/, const WorkerContext& /*context*/) {}
  virtual void shutdown() {}
};
using BaseWorkerHook = IWorkerHook;

}  // namespace teacup
