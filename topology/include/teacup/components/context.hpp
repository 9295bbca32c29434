#pragma once

#include <teacup/components/hooks.hpp>
#include <teacup/components/metrics.hpp>
#include <teacup/graph/storm_topology.hpp>
#include <teacup/random.hpp>

namespace teacup {

class TopologyLayout;
struct ComponentLayout;

/// As `teacup.log.level` names them.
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
  /// For Teacup's hosts.
  TopologyContext(const TopologyLayout& layout, int taskId);
  TopologyContext(const TopologyContext&) = delete;
  TopologyContext& operator=(const TopologyContext&) = delete;
  virtual ~TopologyContext() = default;

  /// The topology's id.
  const std::string& getStormId() const;
  /// Unique in the topology, from 1.
  int getThisTaskId() const { return taskId_; }
  /// Its place among its component's tasks, from 0.
  int getThisTaskIndex() const;
  /// Its place among the tasks of its component.
  int getTaskIndex(int task) const;
  /// The id that the builder was given.
  const std::string& getThisComponentId() const;
  /// All of the topology's, sorted.
  std::vector<std::string> getComponentIds() const;
  /// Sorted; empty for an unknown component.
  std::vector<int> getComponentTasks(std::string_view component) const;
  /// That of a task's component.
  const std::string& getComponentId(int task) const;
  /// Throws teacup::Error if there is no such stream.
  const Fields& getComponentOutputFields(std::string_view component,
                                         std::string_view stream = kDefaultStream) const;
  /// What this component has declared.
  const Streams& getThisStreams() const;
  /// The streams that it subscribes to, with their groupings.
  const Inputs& getThisSources() const;
  /// Stream → subscribing component → grouping.
  std::map<std::string, std::map<std::string, Grouping>> getThisTargets() const;
  /// The graph, with what the builder has added.
  const StormTopology& getRawTopology() const;
  /// The tasks in this task's worker.
  virtual std::vector<int> getThisWorkerTasks() const = 0;

  /// The cluster's clock.
  virtual TimePoint now() const = 0;
  /// For a bolt on event time: every on-time tuple before this time has come. Empty until that is known.
  virtual std::optional<std::int64_t> getWatermark() const { return std::nullopt; }
  /// Numbers that follow the seed of a simulation.
  virtual Random& random() = 0;
  /// Calls `callback` once, between two calls of the component.
  virtual void schedule(Duration delay, std::function<void()> callback) = 0;
  /// Calls `callback` every `interval`. Missed calls are skipped.
  void scheduleEvery(Duration interval, std::function<void()> callback);
  /// Calls `callback` when no more input is to be expected: bolts upstream first, then spouts. What it emits is
  /// processed before the next component's turn.
  virtual void onFlush(std::function<void(FlushReason)> callback) = 0;
  /// Something that any thread may call to end this task's wait. It may outlive the task.
  virtual TaskWaker waker() = 0;
  /// Suspends the current call, without holding its thread, until a TaskWaker fires. It may return early.
  virtual void awaitWake() = 0;
  /// Whether the runtime is waiting for the current call to return so that it can stop the task.
  virtual bool isStopping() const = 0;
  /// Says whether the component has work in hand that no tree tracks, on a thread of its own, say. While it has,
  /// the topology is neither complete nor drained.
  virtual void setBusy(bool /*busy*/) {}

  /// The one `T` under `key` for all tasks of this topology. It outlives workers and hot deploys, and must do its
  /// own locking.
  template <class T>
  std::shared_ptr<T> shared(const std::string& key) {
    return std::static_pointer_cast<T>(
        sharedObject(key + '/' + typeid(T).name(), [] { return std::make_shared<T>(); }));
  }

  /// To the topology's log, under the task's name.
  virtual void log(LogLevel level, std::string_view message) = 0;
  /// For this task alone.
  virtual void addTaskHook(std::unique_ptr<ITaskHook> hook) = 0;
  ///@{
  /// A metric of this task. It outlives the component, and the same name gives the same one.
  Counter& registerCounter(const std::string& name) { return metrics().counter(name); }
  Gauge& registerGauge(const std::string& name) { return metrics().gauge(name); }
  Histogram& registerHistogram(const std::string& name,
                               std::vector<double> bounds = {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000}) {
    return metrics().histogram(name, std::move(bounds));
  }
  ///@}
  /// For Teacup's own operators.
  virtual detail::OperatorRuntime& runtime();

 protected:
  /// Where those are kept.
  virtual MetricRegistry& metrics() = 0;
  /// What shared() comes down to.
  virtual std::shared_ptr<void> sharedObject(const std::string& key,
                                             const std::function<std::shared_ptr<void>()>& make) = 0;

 private:
  void scheduleRepeat(TimePoint due, Duration interval, const std::shared_ptr<std::function<void()>>& callback);

  const TopologyLayout& layout_;
  const ComponentLayout& component_;
  int taskId_;
};

}  // namespace teacup
