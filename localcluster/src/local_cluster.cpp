// This file has LocalCluster's operations and waits.
#include <teacup/cluster/local_cluster.hpp>
#include <teacup/text.hpp>

#include <iostream>

#include "control/local_nimbus.hpp"
#include "control/submission.hpp"
#include "reports/reports.hpp"
#include "scheduling/fiber_thread.hpp"
#include "tracing/fatal_events.hpp"

namespace teacup {
namespace {

using Controllers = std::vector<std::shared_ptr<TopologyController>>;

void refuseOwnTask(const LocalNimbus& nimbus) {
  if (nimbus.scheduler().ownsCaller()) {
    throw Error("a task cannot wait for its own cluster, which is waiting for the task");
  }
}

SimulatedScheduler& simulatorOf(const LocalNimbus& nimbus) {
  if (nimbus.simulator() == nullptr) {
    throw Error("this needs a simulated cluster: LocalCluster cluster{Simulation{.seed = 1}}");
  }
  refuseOwnTask(nimbus);
  return *nimbus.simulator();
}

void rethrowFailure(const Controllers& controllers) {
  for (const auto& controller : controllers) {
    if (const auto failure = controller->read([](const TopologyView& view) { return view.failure; })) {
      std::rethrow_exception(failure);
    }
  }
}

[[noreturn]] void throwStalled(std::string report, const Controllers& controllers) {
  for (const auto& controller : controllers) {
    report +=
        "\n" + controller->read([&](const TopologyView& view) { return explanationOf(controller->name(), view); });
  }
  throw TopologyStalledException(report);
}

/// Ticks and reminders keep a simulation going while its tasks are deadlocked, so such a deadlock shows only at the
/// step limit. Returns a clause that names the waiting tasks, or "" if there are none.
std::string describeBoostWaits(const Controllers& controllers) {
  constexpr std::size_t kMostNamed = 10;
  std::vector<std::string> tasks;
  for (const auto& controller : controllers) {
    std::ranges::move(controller->read(tasksWaitingInBoost), std::back_inserter(tasks));
  }
  const std::size_t count = tasks.size();
  if (count == 0) return "";
  if (count > kMostNamed) {
    tasks.resize(kMostNamed);
    tasks.push_back(text::cat("and ", count - kMostNamed, " more"));
  }
  return text::cat(", with ", text::count(count, "task"),
                   " waiting inside Boost.Fiber, perhaps in a deadlock: ", text::join(tasks, ", "));
}

/// Adds the state of each topology to a simulation's bare report of its step limit.
template <class Wait>
auto explainingStalls(const LocalNimbus& nimbus, const Wait& wait) {
  try {
    return wait();
  } catch (const TopologyStalledException& stall) {
    const Controllers controllers = nimbus.controllers();
    throwStalled(stall.what() + describeBoostWaits(controllers), controllers);
  }
}

bool awaitControllers(const LocalNimbus& nimbus, const Controllers& controllers, Duration limit) {
  refuseOwnTask(nimbus);
  const auto isOver = [&] {
    bool all = true;
    for (const auto& controller : controllers) {
      const auto [failed, over] = controller->read(
          [](const TopologyView& view) { return std::pair(view.failure != nullptr, view.complete || view.gone); });
      if (failed) return true;
      all &= over;
    }
    return all;
  };
  const TimePoint deadline = after(nimbus.scheduler().now(), limit);
  const bool over = explainingStalls(nimbus, [&] { return nimbus.scheduler().await(isOver, deadline); });
  rethrowFailure(controllers);
  if (!over && deadline == kNever) {
    throwStalled("the simulation cannot go on: nothing can run, and no timer is set", controllers);
  }
  return over;
}

/// A cluster's fibers must not outlive it.
void shutDownOrAbort(LocalNimbus& nimbus) {
  try {
    nimbus.shutdown();
  } catch (...) {
    std::cerr << "teacup: a cluster cannot be shut down: " << messageOf(std::current_exception()) << '\n';
    std::abort();
  }
}

}  // namespace

LocalCluster::LocalCluster() : LocalCluster(ClusterOptions()) {}
LocalCluster::LocalCluster(Simulation simulation)
    : LocalCluster(ClusterOptions{.simulation = std::move(simulation)}) {}
LocalCluster::LocalCluster(ClusterOptions options) : nimbus_(std::make_unique<LocalNimbus>(std::move(options))) {}
LocalCluster::~LocalCluster() {
  if (nimbus_->scheduler().ownsCaller()) {
    if (!isExitingFromAFiber()) {
      abortNamingTheTask(
          "has destroyed the LocalCluster that runs it: call shutdown() there, and destroy it elsewhere");
    }
    [[maybe_unused]] static const LocalNimbus* volatile leftRunning = nimbus_.release();
    return;
  }
  // A static cluster is destroyed after its thread has lost the means to run a simulation's fibers.
  if (isSimulated() && FiberThread::hasEnded()) {
    std::thread(shutDownOrAbort, std::ref(*nimbus_)).join();
  } else {
    shutDownOrAbort(*nimbus_);
  }
}

std::string LocalCluster::submit(const std::string& name, const Config& conf, const StormTopology& topology,
                                 const SubmitOptions& options) {
  return nimbus_->submit(name, conf, topology, options);
}

void LocalCluster::kill(const std::string& name, const KillOptions& options) { nimbus_->kill(name, options); }
void LocalCluster::shutdown() { nimbus_->shutdown(); }

void LocalCluster::activate(const std::string& name) {
  nimbus_->call(nimbus_->find(name), [](TopologyController& controller) { controller.setActive(true); });
}

void LocalCluster::deactivate(const std::string& name) {
  nimbus_->call(nimbus_->find(name), [](TopologyController& controller) { controller.setActive(false); });
}

void LocalCluster::rebalance(const std::string& name, const RebalanceOptions& options) {
  nimbus_->call(nimbus_->find(name), [options](TopologyController& controller) { controller.rebalance(options); });
  nimbus_->offerSlots();
}

std::string LocalCluster::addSupervisor(std::optional<int> slots) {
  std::string id = nimbus_->supervisors().add(slots);
  nimbus_->offerSlots();
  return id;
}

void LocalCluster::killSupervisor(const std::string& id) { nimbus_->killSupervisor(id); }

void LocalCluster::killWorker(const std::string& workerId) {
  nimbus_->call(nimbus_->find(nimbus_->supervisors().ownerOf(workerId)),
                [workerId](TopologyController& controller) { controller.killWorker(workerId); });
}

void LocalCluster::continueUpgrade(const std::string& name, const UpgradeOptions& options) {
  nimbus_->call(nimbus_->find(name),
                [options](TopologyController& controller) { controller.upgrade(nullptr, options); });
}

void LocalCluster::completeUpgrade(const std::string& name) {
  nimbus_->call(nimbus_->find(name), &TopologyController::completeUpgrade);
}
void LocalCluster::rollbackUpgrade(const std::string& name) {
  nimbus_->call(nimbus_->find(name), &TopologyController::rollbackUpgrade);
}

void LocalCluster::awaitCompletion(const std::string& name) { awaitCompletion(name, Duration::max()); }

bool LocalCluster::awaitCompletion(const std::string& name, Duration limit) {
  const std::shared_ptr<TopologyController> controller = nimbus_->find(name);
  if (!awaitControllers(*nimbus_, {controller}, limit)) return false;
  if (controller->read([](const TopologyView& view) { return view.gone && !view.complete; })) {
    throw NotAliveException(text::cat("topology ", text::quote(name), " was killed before it completed"));
  }
  return true;
}

bool LocalCluster::awaitAll(Duration limit) { return awaitControllers(*nimbus_, nimbus_->controllers(), limit); }

void LocalCluster::waitForIdle() {
  refuseOwnTask(*nimbus_);
  explainingStalls(*nimbus_,
                   [this] { nimbus_->scheduler().awaitIdle([this] { return nimbus_->awaitIdleControllers(); }); });
  rethrowFailure(nimbus_->controllers());
}

bool LocalCluster::isSimulated() const { return nimbus_->simulator() != nullptr; }
TimePoint LocalCluster::now() const { return nimbus_->scheduler().now(); }
std::size_t LocalCluster::failureCount() const { return nimbus_->failures(); }
bool LocalCluster::step() { return simulatorOf(*nimbus_).step(); }
std::uint64_t LocalCluster::steps() const { return simulatorOf(*nimbus_).steps(); }
Schedule LocalCluster::schedule() { return simulatorOf(*nimbus_).schedule(); }

void LocalCluster::advanceClusterTime(Duration length) {
  if (length < Duration::zero()) throw Error("the cluster's time cannot go back");
  explainingStalls(*nimbus_, [&] { simulatorOf(*nimbus_).advance(length); });
}

bool LocalCluster::skipIdleTime(Duration most) {
  if (most < Duration::zero()) throw Error("the cluster's time cannot go back");
  return simulatorOf(*nimbus_).skipIdleTime(most);
}

void LocalCluster::pauseFaults(bool paused) { simulatorOf(*nimbus_).pauseFaults(paused); }

bool LocalCluster::runUntil(const std::function<bool()>& done) {
  if (!done) throw UsageError("runUntil needs a condition");
  return explainingStalls(*nimbus_, [&] { return simulatorOf(*nimbus_).stepUntil(done); });
}

}  // namespace teacup
