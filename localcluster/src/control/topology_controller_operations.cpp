// What a controller does when it is asked to: deploy, kill, activate and rebalance.
#include <teacup/config/keys.hpp>
#include <teacup/limits.hpp>
#include <teacup/text.hpp>

#include "control/submission.hpp"
#include "control/topology_controller.hpp"

namespace teacup {

void TopologyController::requireRunning(std::string_view operation) const {
  if (failure_)
    throw Error(text::cat("cannot ", operation, " topology ", text::quote(name_),
                          ", which has failed: ", messageOf(failure_)));
}

void TopologyController::requireNoUpgrade(std::string_view operation) const {
  if (upgrade_)
    throw Error(text::cat("cannot ", operation, " topology ", text::quote(name_),
                          " during its upgrade: complete that or roll it back"));
}

void TopologyController::deploy(const Submission& submission) {
  if (deployment_) retire(drainLimit({}, code_->conf()));
  code_ = submission.layout;
  active_ = submission.active;
  workers_ = static_cast<std::size_t>(keys::setting(code_->conf(), keys::kWorkers).asLong());
  executorCounts_.clear();
  failure_ = nullptr;
  complete_ = false;
  deployment_ = std::make_unique<Deployment>(
      code_, TopologyRuntime::Services{cluster_.scheduler, log_, shared_, control_}, submission.faults, control_);
  place(planExecutors(*code_, {}));
  publish(restingStatus());  // Before any task runs, which may ask about its topology.
  restart();
  log_.write(LogLevel::Info, "running as " + code_->id());
}

bool TopologyController::awaitQuiet(TimePoint deadline, const std::function<bool()>& done) {
  TopologyRuntime& runtime = *deployment_->runtime();
  ++runtime.status().watchers;
  bool reached = false;
  while (!control_.hurried() && !(reached = done()) && control_.now() < deadline && !failure_) {
    control_.park(draining_ ? std::min(deadline, deployment_->nextRestart()) : deadline);
  }
  --runtime.status().watchers;
  return reached && !failure_;
}

bool TopologyController::drain(TimePoint deadline) {
  if (failure_ || control_.now() >= deadline) return false;
  draining_ = true;
  deployment_->setActive(false, false);
  deployment_->quiescence().beginDrain();
  const bool drained = awaitQuiet(deadline, [this] {
    recover();
    return !failure_ && deployment_->quiescence().isDrained() && !control_.hasIncidents();
  });
  draining_ = false;
  return drained;
}

void TopologyController::resumeSpouts() {
  if (active_ && !failure_) deployment_->setActive(true, false);
}

void TopologyController::stopAll(Duration wait) {
  const TimePoint deadline = after(control_.now(), wait);
  bool graceful = drain(deadline);
  if (!graceful) deployment_->halt();
  deployment_->stop(deployment_->allTasks(), false, [&] {
    // What a cleanup has emitted is executed before the cleanup of its receiver.
    if (!graceful) return;
    graceful = awaitQuiet(deadline, [this] { return deployment_->runtime()->quiet(); });
    if (!graceful) deployment_->halt();
  });
  for (std::size_t worker = 0; worker < deployment_->assignment().slots.size(); ++worker)
    deployment_->shutDownWorker(worker);
}

void TopologyController::retire(Duration wait) {
  stopAll(wait);
  deployment_->exit();
  while (const std::optional<Incident> incident = control_.takeIncident()) {
    if (!incident->failure) continue;
    ++cluster_.failures;
    log_.write(LogLevel::Error, messageOf(incident->failure));
  }
  deployment_.reset();
}

void TopologyController::kill(std::optional<int> waitSeconds) {
  const Duration wait = drainLimit(waitSeconds, code_->conf());
  upgrade_.reset();
  publish(TopologyStatus::Killed);
  if (deployment_) retire(wait);
  cluster_.supervisors.claim(name_, std::exchange(slots_, {}), 0);
  shared_.clear();
  gone_ = true;
  publish();
  log_.write(LogLevel::Info, "killed");
}

void TopologyController::setActive(bool active) {
  requireRunning(active ? "activate" : "deactivate");
  active_ = active;
  deployment_->setActive(active, true);
  publish(restingStatus());
}

void TopologyController::rebalance(const RebalanceOptions& options) {
  requireRunning("rebalance");
  requireNoUpgrade("rebalance");
  checkRebalance(*code_, options);
  const Duration wait = drainLimit(options.wait_secs, code_->conf());
  std::map<std::string, int> counts = options.num_executors;
  counts.insert(executorCounts_.begin(), executorCounts_.end());
  std::vector<ExecutorRange> executors = planExecutors(*code_, counts);
  if (executors.size() > limits::kExecutors) {
    throw InvalidTopologyException(text::cat("the rebalance asks for ", executors.size(),
                                             " executors, past the limit of ", limits::kExecutors));
  }

  publish(TopologyStatus::Rebalancing);
  options.restart_tasks ? stopAll(wait) : static_cast<void>(drain(after(control_.now(), wait)));
  executorCounts_ = std::move(counts);
  if (options.num_workers) workers_ = static_cast<std::size_t>(*options.num_workers);
  place(std::move(executors));
  resumeSpouts();
  restart();
  publish(restingStatus());
}

}  // namespace teacup
