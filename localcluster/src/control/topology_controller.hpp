#pragma once

#include <teacup/cluster/options.hpp>

#include "control/deployment.hpp"
#include "control/topology_view.hpp"

namespace teacup {

/// Holds a topology that has been validated and is ready to run.
struct Submission {
  std::shared_ptr<const TopologyLayout> layout;
  std::vector<Fault> faults;
  bool active;
};

/// Looks after one topology name, from its submission to its kill: the state machine, and the recovery from
/// failures.
class TopologyController : public std::enable_shared_from_this<TopologyController> {
 public:
  struct Cluster {
    Scheduler& scheduler;
    Supervisors& supervisors;
    std::atomic<std::size_t>& failures;
    const std::atomic<bool>& sampling;
    std::function<void(const std::string& id)> killSupervisor;
  };

  TopologyController(std::string name, std::shared_ptr<const TopologyLayout> layout, const Cluster& cluster);

  // Any thread may call these.
  const std::string& name() const { return name_; }
  void spawn();
  ControlFiber& control() { return control_; }
  /// Calls `reader` with the view, under its lock.
  template <class Reader>
  auto read(const Reader& reader) const {
    const std::scoped_lock lock(viewMutex_);
    return reader(view_);
  }

  // These are the operations, which must be posted to control().
  /// Carries out the first submission, or a hot deploy. If it throws, hasDeployment() says whether the old one runs
  /// on.
  void deploy(const Submission& submission);
  bool hasDeployment() const { return deployment_ != nullptr; }
  void kill(std::optional<int> waitSeconds);
  void setActive(bool active);
  void rebalance(const RebalanceOptions& options);
  /// Follows the supervisors: gives up dead slots, and takes free ones that it lacks.
  void reassign();
  void killWorker(const std::string& workerId);
  /// Opens an upgrade unless one is open, and takes one step. Without `code`, one must be open.
  void upgrade(const std::shared_ptr<const TopologyLayout>& code, const UpgradeOptions& options);
  void completeUpgrade();
  void rollbackUpgrade();
  /// Waits until the topology is quiet and the controller has nothing to do about it. Returns false if it gave way
  /// to another command.
  bool awaitIdle();
  void requireNoUpgrade(std::string_view operation) const;

 private:
  struct Upgrade {
    std::shared_ptr<const TopologyLayout> code;
    TimePoint expiry;
  };

  std::optional<Pause> serve();
  void noteCompletion();
  void recover();
  void recoverFrom(const Incident& incident);
  void fail(const std::exception_ptr& failure);
  void restart();
  void place(std::vector<ExecutorRange> executors);
  bool drain(TimePoint deadline);
  void resumeSpouts();
  void stopTasks(const Deployment::Tasks& tasks, Deployment::StopMode mode, Duration wait);
  void stopAll(Duration wait) { stopTasks(deployment_->allTasks(), Deployment::StopMode::End, wait); }
  std::unique_ptr<Deployment> prepare(const Submission& submission, const Executors::Plan& plan);
  void replace(const Submission& submission, std::map<std::string, int> executorCounts, std::size_t workers,
               Duration wait);
  void rescale(const RebalanceOptions& options, Duration wait);
  std::exception_ptr refusalOfState(const TopologyLayout& next);
  void retire(Duration wait);
  void switchCode(Deployment::Tasks tasks, const std::shared_ptr<const TopologyLayout>& code);
  std::vector<std::size_t> workersFor(const UpgradeOptions& options) const;
  bool isUpgraded(std::size_t worker) const;
  std::shared_ptr<const TopologyLayout> upgradeCode() const;
  void requireRunning(std::string_view operation) const;
  TopologyStatus restingStatus() const;
  void publish(std::optional<TopologyStatus> status = {});

  std::string name_;
  Cluster cluster_;
  Log log_;
  SharedObjects shared_;
  ControlFiber control_;

  std::shared_ptr<const TopologyLayout> code_;
  std::vector<Fault> faults_;
  std::unique_ptr<Deployment> deployment_;
  std::vector<Slot> slots_;
  std::size_t workers_ = 0;
  std::size_t wantedWorkers_ = 0;
  std::map<std::string, int> executorCounts_;
  std::optional<Upgrade> upgrade_;
  bool active_ = true;
  bool draining_ = false;
  bool complete_ = false;
  bool gone_ = false;
  std::exception_ptr failure_;

  mutable std::mutex viewMutex_;
  TopologyView view_;
};

}  // namespace teacup
