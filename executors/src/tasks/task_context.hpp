#pragma once

#include "executors/src/observing/observer.hpp"
#include "executors/src/tasks/task.hpp"

namespace teacup {

/// The services that a task offers its component.
class TaskContext final : public TopologyContext {
 public:
  TaskContext(Environment& environment, Task& task, TaskReport& report, Observer& observer);
  ~TaskContext() override;

  std::vector<int> getThisWorkerTasks() const override { return placement_->neighbours(getThisTaskId()); }
  TimePoint now() const override { return environment_.scheduler.now(); }
  Random& random() override { return random_; }
  void schedule(Duration delay, std::function<void()> callback) override;
  void onFlush(std::function<void(FlushReason)> callback) override;
  TaskWaker waker() override;
  void awaitWake() override;
  bool isStopping() const override { return task_.isStopping(); }
  void log(LogLevel level, std::string_view message) override;
  void addTaskHook(std::unique_ptr<ITaskHook> hook) override;

  // For the task.
  void start(std::shared_ptr<const Config> conf, std::uint64_t seed);
  void reset();
  const Config& conf() const { return *conf_; }
  const std::shared_ptr<const Placement>& placement() const { return placement_; }
  void relocate(std::shared_ptr<const Placement> placement) { placement_ = std::move(placement); }
  TimePoint nextTimer() const { return timers_.empty() ? kNever : timers_.begin()->first; }
  void runNextTimer() { timers_.extract(timers_.begin()).mapped()(); }
  void flush(FlushReason reason);
  /// Whether a waker has fired since the last call.
  bool takeWake() { return woken_.load() && woken_.exchange(false); }

 private:
  struct Link;

  MetricRegistry& metrics() override { return report_.metrics; }
  std::shared_ptr<void> sharedObject(const std::string& key,
                                     const std::function<std::shared_ptr<void>()>& make) override {
    return environment_.shared.get(key, make);
  }

  Environment& environment_;
  Task& task_;
  TaskReport& report_;
  Observer& observer_;
  std::shared_ptr<const Config> conf_;
  std::shared_ptr<const Placement> placement_;
  Random random_;
  std::multimap<TimePoint, std::function<void()>> timers_;
  std::vector<std::function<void(FlushReason)>> flushers_;
  std::shared_ptr<Link> link_;
  std::atomic<bool> woken_{false};  // Stored before the doorbell rings.
};

}  // namespace teacup
