#pragma once

#include <teacup/components/hooks.hpp>
#include <teacup/components/metrics.hpp>
#include <teacup/graph/storm_topology.hpp>
#include <teacup/random.hpp>

namespace teacup {

class TopologyLayout;
struct ComponentLayout;

/// The levels that `teacup.log.level` names.
enum class LogLevel { Debug, Info, Warn, Error, Off };

/// Why no more input is to be expected.
enum class FlushReason {
  /// Every spout has finished. A replay may still bring more input, and then another flush.
  EndOfInput,
  /// The topology is about to be killed, replaced or upgraded.
  Drain,
};

/// Wakes a task that waits. Any thread may call it, even after the task has gone.
using TaskWaker = std::function<void()>;

namespace detail {
class OperatorRuntime;
}

/// A task's view of its topology, and the services that the runtime offers it. Call the services from the task's
/// own calls, not from a thread of your own.
class TopologyContext {
 public:
  /// Only Teacup's hosts construct one.
  TopologyContext(const TopologyLayout& layout, int taskId);
  TopologyContext(const TopologyContext&) = delete;
  TopologyContext& operator=(const TopologyContext&) = delete;
  virtual ~TopologyContext() = default;

  /// Returns the topology's id.
  const std::string& getStormId() const;
  /// Task ids are unique in the topology, and start at 1.
  int getThisTaskId() const { return taskId_; }
  /// Returns this task's index among its component's tasks, from 0.
  int getThisTaskIndex() const;
  /// Returns a task's index among the tasks of its own component.
  int getTaskIndex(int task) const;
  const std::string& getThisComponentId() const;
  /// Returns the ids of all the topology's components, sorted.
  std::vector<std::string> getComponentIds() const;
  /// Returns the task ids in order, or none for an unknown component.
  std::vector<int> getComponentTasks(std::string_view component) const;
  const std::string& getComponentId(int task) const;
  /// Throws teacup::Error if there is no such stream.
  const Fields& getComponentOutputFields(std::string_view component,
                                         std::string_view stream = kDefaultStream) const;
  const Streams& getThisStreams() const;
  /// Returns the streams that this component subscribes to, with their groupings.
  const Inputs& getThisSources() const;
  /// Maps each of this component's streams to its subscribers, and each subscriber to its grouping.
  std::map<std::string, std::map<std::string, Grouping>> getThisTargets() const;
  /// Returns the graph, with what the builder has added.
  const StormTopology& getRawTopology() const;
  /// Returns the tasks in this task's worker.
  virtual std::vector<int> getThisWorkerTasks() const = 0;

  /// Reads the cluster's clock.
  virtual TimePoint now() const = 0;
  /// Every on-time tuple before this event time has reached the bolt. It is empty until that is known.
  virtual std::optional<std::int64_t> getWatermark() const { return std::nullopt; }
  /// In a simulation, these numbers follow the seed.
  virtual Random& random() = 0;
  /// Calls `callback` once, between two calls of the component.
  virtual void schedule(Duration delay, std::function<void()> callback) = 0;
  /// Calls `callback` every `interval`. Missed calls are skipped.
  void scheduleEvery(Duration interval, std::function<void()> callback);
  /// Calls `callback` when no more input is to be expected: bolts upstream first, then spouts. What it emits is
  /// processed before the next component's turn.
  virtual void onFlush(std::function<void(FlushReason)> callback) = 0;
  /// Returns a function that any thread may call to end this task's wait. It may outlive the task.
  virtual TaskWaker waker() = 0;
  /// Suspends the current call, without holding its thread, until a TaskWaker fires. It may return early.
  virtual void awaitWake() = 0;
  /// Returns whether the runtime is waiting for the current call to return so that it can stop the task.
  virtual bool isStopping() const = 0;
  /// Says whether the component has work in hand that no tree tracks, on a thread of its own, say. While it has,
  /// the topology is neither complete nor drained.
  virtual void setBusy(bool /*busy*/) {}

  /// Returns the one `T` under `key` for all tasks of this topology. It outlives workers and hot deploys, and must
  /// do its own locking.
  template <class T>
  std::shared_ptr<T> shared(const std::string& key) {
    return std::static_pointer_cast<T>(sharedObject(sharedKey<T>(key), [] { return std::make_shared<T>(); }));
  }
  /// Only Teacup's hosts use this. They keep each shared object under this name.
  template <class T>
  static std::string sharedKey(const std::string& key) {
    return key + '/' + typeid(T).name();
  }

  /// Writes to the topology's log, under the task's name.
  virtual void log(LogLevel level, std::string_view message) = 0;
  /// Adds a hook that watches this task alone.
  virtual void addTaskHook(std::unique_ptr<ITaskHook> hook) = 0;
  ///@{
  /// Returns a metric of this task. It outlives the component, and the same name gives the same metric.
  Counter& registerCounter(const std::string& name) { return metrics().counter(name); }
  Gauge& registerGauge(const std::string& name) { return metrics().gauge(name); }
  Histogram& registerHistogram(const std::string& name,
                               std::vector<double> bounds = {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000}) {
    return metrics().histogram(name, std::move(bounds));
  }
  ///@}
  /// Only Teacup's own operators use this.
  virtual detail::OperatorRuntime& runtime();

 protected:
  virtual MetricRegistry& metrics() = 0;
  virtual std::shared_ptr<void> sharedObject(const std::string& key,
                                             const std::function<std::shared_ptr<void>()>& make) = 0;

 private:
  void scheduleRepeat(TimePoint due, Duration interval, const std::shared_ptr<std::function<void()>>& callback);

  const TopologyLayout& layout_;
  const ComponentLayout& component_;
  int taskId_;
};

}  // namespace teacup
