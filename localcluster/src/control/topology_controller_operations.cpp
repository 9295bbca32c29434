// This file has what a controller does when it is asked to: deploy, kill, activate and rebalance.
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "control/submission.hpp"
#include "control/topology_controller.hpp"
#include "state/state_storage.hpp"

namespace teacup {

void TopologyController::requireRunning(std::string_view operation) const {
  if (failure_) {
    throw Error(text::cat("cannot ", operation, " topology ", text::quote(name_),
                          ", which has failed: ", messageOf(failure_)));
  }
}

void TopologyController::requireNoUpgrade(std::string_view operation) const {
  if (upgrade_) {
    throw Error(text::cat("cannot ", operation, " topology ", text::quote(name_),
                          " during its upgrade: complete that or roll it back"));
  }
}

// Makes all that the system might refuse, before the old deployment is touched. Only if there are too few
// memory mappings for both at once does the old one go first.
std::unique_ptr<Deployment> TopologyController::prepare(const Submission& submission, const Executors::Plan& plan) {
  auto next = std::make_unique<Deployment>(submission.layout,
                                           TopologyRuntime::Services{cluster_.scheduler, log_, shared_, control_},
                                           submission.faults, control_);
  const StackDemand all = next->runtime()->executors().lackingFor(plan);
  if (deployment_ && !all.obstacle().empty()) {
    const std::string obstacle = all.obstacle(deployment_->runtime()->executors().held().stacks);
    if (!obstacle.empty()) throw Error(obstacle);
    retire(drainLimit({}, code_->conf()));
  }
  next->reserve(plan);
  return next;
}

void TopologyController::deploy(const Submission& submission) {
  const auto workers = static_cast<std::size_t>(keys::setting(submission.layout->conf(), keys::kWorkers).asLong());
  replace(submission, {}, workers, drainLimit({}, code_->conf()));
}

// Only once the old tasks have stored their last checkpoint can it be known whether the new ones can go on from it.
// If they cannot, the old version starts again.
void TopologyController::replace(const Submission& submission, std::map<std::string, int> executorCounts,
                                 std::size_t workers, Duration wait) {
  const bool changesState = deployment_ && !failure_ && !haveSameState(*code_, *submission.layout);
  Executors::Plan plan = planExecutors(*submission.layout, executorCounts, cluster_.scheduler.pacing());
  std::unique_ptr<Deployment> next = prepare(submission, plan);
  if (deployment_) retire(wait);
  if (const std::exception_ptr refusal = changesState ? refusalOfState(*submission.layout) : nullptr) {
    next->exit();
    next.reset();
    replace({code_, faults_, active_}, executorCounts_, workers_, wait);
    std::rethrow_exception(refusal);
  }
  deployment_ = std::move(next);
  code_ = submission.layout;
  faults_ = submission.faults;
  active_ = submission.active;
  workers_ = workers;
  executorCounts_ = std::move(executorCounts);
  failure_ = nullptr;
  complete_ = false;
  place(std::move(plan));
  publish(restingStatus());  // This comes before any task runs, since a task may ask about its topology.
  restart();
  log_.write(LogLevel::Info, "running as " + code_->id());
}

std::exception_ptr TopologyController::refusalOfState(const TopologyLayout& next) {
  try {
    checkStoredState(next.topology(), next.conf(), std::bind_front(&SharedObjects::get, &shared_));
    return nullptr;
  } catch (const std::exception& error) {
    return std::make_exception_ptr(InvalidTopologyException(error.what()));
  }
}

bool TopologyController::drain(TimePoint deadline) {
  if (failure_ || control_.now() >= deadline) return false;
  draining_ = true;
  deployment_->setActive(false, false);
  deployment_->quiescence().beginDrain();
  const auto isOver = [this] {
    recover();
    return failure_ || (deployment_->quiescence().isDrained() && !control_.hasIncidents());
  };
  const bool over = deployment_->awaitQuiet(deadline, isOver, [this] { return deployment_->nextRestart(); });
  draining_ = false;
  return over && !failure_;
}

void TopologyController::resumeSpouts() {
  deployment_->holdSpoutsTimers(false);
  if (active_ && !failure_) deployment_->setActive(true, false);
}

// Every operation that ends tasks in good order does it here.
void TopologyController::stopTasks(const Deployment::Tasks& tasks, Deployment::StopMode mode, Duration wait) {
  const TimePoint deadline = after(control_.now(), wait);
  // A spout that stops forgets its trees, of which any task may hold a tuple.
  const bool stopsSpout = std::ranges::any_of(tasks, [this](int task) {
    const ComponentLayout& component = code_->componentOf(task);
    return component.role == ComponentLayout::Role::Spout && !isSystemId(component.id);
  });
  const Deployment::Tasks concerned = stopsSpout ? deployment_->allTasks() : tasks;
  for (const int task : concerned) deployment_->runtime()->task(task).expectStop(true);
  bool drained = drain(deadline);
  for (const int task : concerned) deployment_->runtime()->task(task).expectStop(false);
  if (drained && mode == Deployment::StopMode::Restart) {
    // A tree that a spout began from a timer, as each checkpoint is, would lose its way among restarting tasks.
    deployment_->holdSpoutsTimers(true);
    drained = deployment_->awaitQuiet(deadline, [this] { return deployment_->runtime()->quiet(); });
  }
  if (!drained && !failure_ && wait > Duration::zero() && !control_.abandoned()) {
    log_.write(LogLevel::Warn,
               text::cat("it has not drained in ", wait / std::chrono::seconds(1),
                         " s, so calls are interrupted, and tuples that are under way may be lost"));
  }
  deployment_->stop(tasks, mode, drained ? deadline : TimePoint::min());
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
  cluster_.supervisors.claim(name_, slots_, 0);
  slots_.clear();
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
  if (!options.num_tasks.empty()) {
    rescale(options, wait);
    return;
  }
  std::map<std::string, int> counts = options.num_executors;
  counts.insert(executorCounts_.begin(), executorCounts_.end());
  checkExecutorLimits(*code_, counts);
  Executors::Plan executors = planExecutors(*code_, counts, cluster_.scheduler.pacing());
  try {
    deployment_->reserve(executors);
  } catch (const Error& refusal) {
    throw Error(text::cat("cannot rebalance topology ", text::quote(name_), ": ", refusal.what()));
  }

  publish(TopologyStatus::Rebalancing);
  if (options.restart_tasks) {
    stopAll(wait);
  } else {
    drain(after(control_.now(), wait));
  }
  executorCounts_ = std::move(counts);
  if (options.num_workers) workers_ = static_cast<std::size_t>(*options.num_workers);
  place(std::move(executors));
  resumeSpouts();
  restart();
  publish(restingStatus());
}

void TopologyController::rescale(const RebalanceOptions& options, Duration wait) {
  const std::shared_ptr<const TopologyLayout> layout = withTasksOf(options, *code_);
  std::map<std::string, int> counts = options.num_executors;
  for (const auto& [id, executors] : executorCounts_) {
    if (!options.num_tasks.contains(id)) counts.emplace(id, executors);
  }
  checkExecutorLimits(*layout, counts);
  const std::size_t workers = options.num_workers ? static_cast<std::size_t>(*options.num_workers) : workers_;
  publish(TopologyStatus::Rebalancing);
  try {
    replace({layout, faults_, active_}, std::move(counts), workers, wait);
  } catch (const Error&) {
    // The system may refuse the new tasks their stacks only after the old ones have made room.
    if (!deployment_) replace({code_, faults_, active_}, executorCounts_, workers_, wait);
    publish(restingStatus());
    throw;
  }
}

}  // namespace teacup
