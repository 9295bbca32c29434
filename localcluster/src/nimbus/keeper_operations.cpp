// What a keeper does when it is asked to: deploy, kill, activate and rebalance.
#include <teacup/config/keys.hpp>
#include <teacup/limits.hpp>
#include <teacup/text.hpp>

#include "localcluster/src/nimbus/keeper.hpp"
#include "localcluster/src/nimbus/submission.hpp"

namespace teacup {

void Keeper::requireRunning(std::string_view operation) const {
  if (failure_)
    throw Error(text::cat("cannot ", operation, " topology ", text::quote(name_),
                          ", which has failed: ", messageOf(failure_)));
}

void Keeper::requireNoUpgrade(std::string_view operation) const {
  if (upgrade_)
    throw Error(text::cat("cannot ", operation, " topology ", text::quote(name_),
                          " during its upgrade: complete that or roll it back"));
}

void Keeper::deploy(const Submission& submission) {
  if (deployment_) retire(drainLimit({}, code_->conf()));
  code_ = submission.layout;
  active_ = submission.active;
  workers_ = static_cast<std::size_t>(keys::setting(code_->conf(), keys::kWorkers).asLong());
  executorCounts_.clear();
  failure_ = nullptr;
  complete_ = false;
  deployment_ = std::make_unique<Deployment>(code_, Run::Services{cluster_.scheduler, log_, shared_, control_},
                                             submission.faults, control_);
  place(planExecutors(*code_, {}));
  publish(restingStatus());  // Before any task runs, which may ask about its topology.
  restart();
  log_.write(LogLevel::Info, "running as " + code_->id());
}

bool Keeper::awaitQuiet(TimePoint deadline, const std::function<bool()>& done) {
  Environment& environment = deployment_->run()->environment();
  ++environment.watchers;
  bool reached = false;
  while (!control_.hurried() && !(reached = done()) && control_.now() < deadline && !failure_) {
    control_.park(draining_ ? std::min(deadline, deployment_->nextRestart()) : deadline);
  }
  --environment.watchers;
  return reached && !failure_;
}

bool Keeper::drain(TimePoint deadline) {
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

void Keeper::resumeSpouts() {
  if (active_ && !failure_) deployment_->setActive(true, false);
}

void Keeper::stopAll(Duration wait) {
  const TimePoint deadline = after(control_.now(), wait);
  bool graceful = drain(deadline);
  if (!graceful) deployment_->halt();
  deployment_->stop(deployment_->allTasks(), false, [&] {
    // What a cleanup has emitted is executed before the cleanup of its receiver.
    if (!graceful) return;
    graceful = awaitQuiet(deadline, [this] { return deployment_->run()->environment().network.quiet(); });
    if (!graceful) deployment_->halt();
  });
  for (std::size_t worker = 0; worker < deployment_->assignment().slots.size(); ++worker)
    deployment_->shutDownWorker(worker);
}

void Keeper::retire(Duration wait) {
  stopAll(wait);
  deployment_->exit();
  while (const std::optional<Incident> incident = control_.takeIncident()) {
    if (!incident->failure) continue;
    ++cluster_.failures;
    log_.write(LogLevel::Error, messageOf(incident->failure));
  }
  deployment_.reset();
}

void Keeper::kill(std::optional<int> waitSeconds) {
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

void Keeper::setActive(bool active) {
  requireRunning(active ? "activate" : "deactivate");
  active_ = active;
  deployment_->setActive(active, true);
  publish(restingStatus());
}

void Keeper::rebalance(const RebalanceOptions& options) {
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
