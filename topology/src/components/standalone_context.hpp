#pragma once

#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>

#include "topology/src/components/shared_objects.hpp"

namespace teacup {

/// The context of a task that runs without a cluster. Its owner gives it the time, and runs its timers.
class StandaloneContext : public TopologyContext {
 public:
  StandaloneContext(const TopologyLayout& layout, int task)
      : TopologyContext(layout, task), random_(static_cast<std::uint64_t>(task)) {}

  std::vector<int> getThisWorkerTasks() const override { return {getThisTaskId()}; }
  Random& random() override { return random_; }
  void schedule(Duration delay, std::function<void()> callback) override {
    timers_.emplace(after(now(), delay), std::move(callback));
  }
  TaskWaker waker() override {
    return [] {};
  }
  void awaitWake() override { throw Error("awaitWake needs a local cluster"); }
  bool isStopping() const override { return false; }
  void addTaskHook(std::unique_ptr<ITaskHook> /*hook*/) override {
    throw Error("a task hook needs a local cluster");
  }

  TimePoint nextTimer() const { return timers_.empty() ? kNever : timers_.begin()->first; }
  void runNextTimer() { timers_.extract(timers_.begin()).mapped()(); }

 protected:
  MetricRegistry& metrics() override { return metrics_; }
  std::shared_ptr<void> sharedObject(const std::string& key,
                                     const std::function<std::shared_ptr<void>()>& make) override {
    return shared_.get(key, make);
  }

 private:
  Random random_;
  std::multimap<TimePoint, std::function<void()>> timers_;
  MetricRegistry metrics_;
  SharedObjects shared_;
};

}  // namespace teacup
