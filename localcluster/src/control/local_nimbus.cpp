#include "control/local_nimbus.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "control/submission.hpp"

namespace teacup {
namespace {

/// The error is taken out of the outcome, so that the controller's thread keeps no share in it.
void rethrowErrorOf(Outcome& outcome) {
  const std::exception_ptr error = outcome.error;
  outcome.error = nullptr;
  if (error) std::rethrow_exception(error);
}

std::unique_ptr<Scheduler> makeScheduler(const std::optional<Simulation>& simulation) {
  if (!simulation) return makeThreadScheduler();
  return std::make_unique<SimulatedScheduler>(*simulation);
}

}  // namespace

LocalNimbus::LocalNimbus(ClusterOptions options)
    : options_(std::move(options)),
      scheduler_(makeScheduler(options_.simulation)),
      simulator_(dynamic_cast<SimulatedScheduler*>(scheduler_.get())),
      startedAt_(scheduler_->now()),
      supervisors_(options_.supervisors, options_.slotsPerSupervisor) {
  if (simulator_ == nullptr) return;
  const auto setDefault = [this](keys::Key key, const Value& value) {
    if (!options_.layers.file.contains(key)) options_.layers.file.put(key, value);
  };
  const EngineTuning& tuning = options_.simulation->tuning;
  setDefault(keys::kExplain, true);
  if (tuning.queueTuples) setDefault(keys::kReceiveBuffer, *tuning.queueTuples);
  if (tuning.queueKib) setDefault(keys::kQueueSize, *tuning.queueKib);
}

std::vector<std::shared_ptr<TopologyController>> LocalNimbus::controllers() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<TopologyController>> all;
  all.reserve(controllers_.size());
  for (const auto& entry : controllers_) all.push_back(entry.second);
  return all;
}

std::shared_ptr<TopologyController> LocalNimbus::find(const std::string& nameOrId) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = controllers_.find(nameOrId); found != controllers_.end()) return found->second;
  for (const auto& entry : controllers_) {
    if (entry.second->read([&](const TopologyView& view) { return view.code->id() == nameOrId; })) {
      return entry.second;
    }
  }
  throw NotAliveException(notAlive(nameOrId).what() + text::didYouMean(nameOrId, text::keysOf(controllers_)));
}

void LocalNimbus::setSampling(bool on) {
  sampling_ = on;
  for (const auto& controller : controllers()) {
    controller->read([on](const TopologyView& view) {
      if (view.runtime) view.runtime->status().sampling = on;
    });
  }
}

std::shared_ptr<Outcome> LocalNimbus::post(const std::shared_ptr<TopologyController>& controller,
                                           Operation operation) {
  return controller->control().post(
      [target = controller.get(), operation = std::move(operation)] { operation(*target); });
}

void LocalNimbus::await(TopologyController& controller, const Outcome& outcome) {
  const auto done = [&] { return outcome.done.load(); };
  try {
    if (scheduler_->await(done, kNever)) return;
  } catch (const TopologyStalledException&) {
    // A simulated drain can take endless steps and no time, so the step limit stands in for its deadline.
  }
  controller.control().hurry();
  if (!scheduler_->await(done, kNever)) {
    throw TopologyStalledException(text::cat("an operation on topology ", text::quote(controller.name()),
                                             " waits for a call that never returns"));
  }
}

void LocalNimbus::call(const std::shared_ptr<TopologyController>& controller, Operation operation) {
  const std::shared_ptr<Outcome> outcome = post(controller, std::move(operation));
  if (scheduler_->ownsCaller()) return;
  await(*controller, *outcome);
  rethrowErrorOf(*outcome);
}

std::string LocalNimbus::submit(const std::string& name, const Config& submitted, const StormTopology& topology,
                                const SubmitOptions& options) {
  Config conf = validateSubmission(name, options_.layers, submitted, topology);
  if (!options_.simulation) addAckersForThreads(conf);
  const bool replaces = keys::setting(conf, keys::kHotDeploy).asBool();
  const bool upgrades = keys::setting(conf, keys::kUpgrade).asBool();
  Submission submission{
      nullptr, faultsFor(name, topology, options_.simulation ? options_.simulation->faults : std::vector<Fault>()),
      options.initial_status == TopologyInitialStatus::Active};

  std::unique_lock lock(mutex_);
  if (closed_) throw Error("the cluster has been shut down");
  std::shared_ptr<TopologyController> controller = controllers_.contains(name) ? controllers_.at(name) : nullptr;
  if (controller && !replaces && !upgrades) throw alreadyAlive(name);
  if (!controller && (replaces || upgrades)) throw notAlive(name);
  std::string id;
  if (upgrades) {
    id = controller->read([](const TopologyView& view) { return view.code->id(); });
  } else {
    ++submissions_;
    id = text::cat(name, "-", submissions_, "-", scheduler_->now().time_since_epoch() / std::chrono::seconds(1));
  }
  submission.layout = std::make_shared<const TopologyLayout>(id, topology, std::move(conf));
  if (upgrades) {
    lock.unlock();
    call(controller, [code = submission.layout](TopologyController& target) {
      target.upgrade(code, upgradeOptionsOf(code->conf()));
    });
    return id;
  }
  if (!controller) {
    controller = std::make_shared<TopologyController>(
        name, submission.layout,
        TopologyController::Cluster{*scheduler_, supervisors_, failures_, sampling_,
                                    [this](const std::string& dead) { killSupervisor(dead); }});
    controller->spawn();
    controllers_.emplace(name, controller);
  }
  // The command is posted under the lock, so that nothing reaches a new controller before it.
  const std::shared_ptr<Outcome> outcome =
      post(controller, [this, submission = std::move(submission)](TopologyController& target) {
        target.requireNoUpgrade("replace");
        try {
          target.deploy(submission);
        } catch (...) {  // The system has refused a thread or a stack.
          const std::string cause = messageOf(std::current_exception());
          if (!target.hasDeployment()) remove(target, 0);
          throw Error(text::cat("cannot start topology ", text::quote(target.name()), ": ", cause));
        }
      });
  lock.unlock();
  if (scheduler_->ownsCaller()) return id;
  await(*controller, *outcome);
  rethrowErrorOf(*outcome);
  if (replaces) offerSlots();
  return id;
}

// This runs on the controller's fiber.
void LocalNimbus::remove(TopologyController& controller, std::optional<int> waitSeconds) {
  controller.kill(waitSeconds);
  {
    const std::scoped_lock lock(mutex_);
    controllers_.erase(controller.name());
  }
  offerSlots();
}

void LocalNimbus::kill(const std::string& name, const KillOptions& options) {
  call(find(name), [this, options](TopologyController& controller) { remove(controller, options.wait_secs); });
  offerSlots();
}

void LocalNimbus::shutdown() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  std::vector<std::pair<std::shared_ptr<TopologyController>, std::shared_ptr<Outcome>>> ending;
  for (const auto& controller : controllers()) {
    ending.emplace_back(controller, post(controller, [this](TopologyController& target) { remove(target, 0); }));
    controller->control().abandon();
  }
  if (scheduler_->ownsCaller()) return;
  for (const auto& [controller, outcome] : ending) await(*controller, *outcome);
  scheduler_->stop();
}

void LocalNimbus::reassign(const std::vector<std::shared_ptr<TopologyController>>& controllers) {
  for (const auto& controller : controllers) {
    const std::shared_ptr<Outcome> outcome = post(controller, &TopologyController::reassign);
    if (!scheduler_->ownsCaller()) await(*controller, *outcome);
  }
}

void LocalNimbus::killSupervisor(const std::string& id) {
  const std::vector<std::string> owners = supervisors_.remove(id);
  std::vector<std::shared_ptr<TopologyController>> affected = controllers();
  std::erase_if(affected,
                [&](const auto& controller) { return std::ranges::count(owners, controller->name()) == 0; });
  reassign(affected);
}

bool LocalNimbus::awaitIdleControllers() {
  bool idle = true;
  for (const auto& controller : controllers()) {
    const std::shared_ptr<Outcome> outcome =
        post(controller, [&idle](TopologyController& target) { idle &= target.awaitIdle(); });
    await(*controller, *outcome);
  }
  return idle;
}

void LocalNimbus::offerSlots() {
  std::vector<std::shared_ptr<TopologyController>> lacking = controllers();
  std::erase_if(lacking,
                [](const auto& controller) { return !controller->read(std::mem_fn(&TopologyView::lacksSlots)); });
  reassign(lacking);
}

}  // namespace teacup
