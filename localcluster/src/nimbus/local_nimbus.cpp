#include "localcluster/src/nimbus/local_nimbus.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "executors/src/scheduling/thread_scheduler.hpp"
#include "localcluster/src/nimbus/submission.hpp"

namespace teacup {
namespace {

std::unique_ptr<Scheduler> makeScheduler(const std::optional<Simulation>& simulation) {
  if (!simulation) return std::make_unique<ThreadScheduler>();
  return std::make_unique<SimulatedScheduler>(*simulation);
}

}  // namespace

LocalNimbus::LocalNimbus(ClusterOptions options)
    : options_(std::move(options)),
      scheduler_(makeScheduler(options_.simulation)),
      simulator_(dynamic_cast<SimulatedScheduler*>(scheduler_.get())),
      startedAt_(scheduler_->now()),
      supervisors_(options_.supervisors, options_.slotsPerSupervisor) {
  if (simulator_ != nullptr && !options_.layers.file.contains(keys::kExplain))
    options_.layers.file.put(keys::kExplain, true);
}

std::vector<std::shared_ptr<Keeper>> LocalNimbus::keepers() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Keeper>> all;
  all.reserve(keepers_.size());
  for (const auto& entry : keepers_) all.push_back(entry.second);
  return all;
}

std::shared_ptr<Keeper> LocalNimbus::find(const std::string& nameOrId) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = keepers_.find(nameOrId); found != keepers_.end()) return found->second;
  for (const auto& entry : keepers_) {
    if (entry.second->read([&](const TopologyView& view) { return view.code->id() == nameOrId; }))
      return entry.second;
  }
  throw NotAliveException(notAlive(nameOrId).what() + text::didYouMean(nameOrId, text::keysOf(keepers_)));
}

void LocalNimbus::setSampling(bool on) {
  sampling_ = on;
  for (const auto& keeper : keepers()) {
    keeper->read([on](const TopologyView& view) {
      if (view.run) view.run->environment().sampling = on;
    });
  }
}

std::shared_ptr<Outcome> LocalNimbus::post(const std::shared_ptr<Keeper>& keeper, Operation operation) {
  return keeper->control().post([target = keeper.get(), operation = std::move(operation)] { operation(*target); });
}

void LocalNimbus::await(Keeper& keeper, const Outcome& outcome) {
  const auto done = [&] { return outcome.done.load(); };
  try {
    if (scheduler_->await(done, kNever)) return;
  } catch (const TopologyStalledException&) {
    // A simulated drain can take endless steps and no time, so the step limit stands in for its deadline.
  }
  keeper.control().hurry();
  if (!scheduler_->await(done, kNever)) {
    throw TopologyStalledException(
        text::cat("an operation on topology ", text::quote(keeper.name()), " waits for a call that never returns"));
  }
}

void LocalNimbus::call(const std::shared_ptr<Keeper>& keeper, Operation operation) {
  const std::shared_ptr<Outcome> outcome = post(keeper, std::move(operation));
  if (scheduler_->ownsCaller()) return;
  await(*keeper, *outcome);
  if (outcome->error) std::rethrow_exception(std::exchange(outcome->error, nullptr));
}

std::string LocalNimbus::submit(const std::string& name, const Config& submitted, const StormTopology& topology,
                                const SubmitOptions& options) {
  Config conf = admit(name, options_.layers, submitted, topology);
  const bool replaces = keys::setting(conf, keys::kHotDeploy).asBool();
  const bool upgrades = keys::setting(conf, keys::kUpgrade).asBool();
  Submission submission{
      nullptr, faultsFor(name, topology, options_.simulation ? options_.simulation->faults : std::vector<Fault>()),
      options.initial_status == TopologyInitialStatus::Active};

  std::unique_lock lock(mutex_);
  if (closed_) throw Error("the cluster has been shut down");
  std::shared_ptr<Keeper> keeper = keepers_.contains(name) ? keepers_.at(name) : nullptr;
  if (keeper && !replaces && !upgrades) throw alreadyAlive(name);
  if (!keeper && (replaces || upgrades)) throw notAlive(name);
  std::string id = upgrades ? keeper->read([](const TopologyView& view) { return view.code->id(); })
                            : text::cat(name, "-", ++submissions_, "-",
                                        scheduler_->now().time_since_epoch() / std::chrono::seconds(1));
  submission.layout = std::make_shared<const TopologyLayout>(id, topology, std::move(conf));
  if (upgrades) {
    lock.unlock();
    call(keeper,
         [code = submission.layout](Keeper& target) { target.upgrade(code, upgradeOptionsOf(code->conf())); });
    return id;
  }
  if (!keeper) {
    keeper = std::make_shared<Keeper>(name, submission.layout,
                                      Keeper::Cluster{*scheduler_, supervisors_, failures_, sampling_,
                                                      [this](const std::string& dead) { killSupervisor(dead); }});
    keeper->spawn();
    keepers_.emplace(name, keeper);
  }
  // Posted under the lock, so that nothing reaches a new keeper before it.
  const std::shared_ptr<Outcome> outcome = post(keeper, [this, submission = std::move(submission)](Keeper& target) {
    target.requireNoUpgrade("replace");
    try {
      target.deploy(submission);
    } catch (...) {  // The system has refused a thread or a stack.
      const std::string cause = messageOf(std::current_exception());
      remove(target, 0);
      throw Error(text::cat("cannot start topology ", text::quote(target.name()), ": ", cause));
    }
  });
  lock.unlock();
  if (scheduler_->ownsCaller()) return id;
  await(*keeper, *outcome);
  if (outcome->error) std::rethrow_exception(std::exchange(outcome->error, nullptr));
  if (replaces) offerSlots();
  return id;
}

// On the keeper's fiber.
void LocalNimbus::remove(Keeper& keeper, std::optional<int> waitSeconds) {
  keeper.kill(waitSeconds);
  {
    const std::scoped_lock lock(mutex_);
    keepers_.erase(keeper.name());
  }
  offerSlots();
}

void LocalNimbus::kill(const std::string& name, const KillOptions& options) {
  call(find(name), [this, options](Keeper& keeper) { remove(keeper, options.wait_secs); });
  offerSlots();
}

void LocalNimbus::shutdown() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  std::vector<std::pair<std::shared_ptr<Keeper>, std::shared_ptr<Outcome>>> ending;
  for (const auto& keeper : keepers()) {
    ending.emplace_back(keeper, post(keeper, [this](Keeper& target) { remove(target, 0); }));
    keeper->control().abandon();
  }
  if (scheduler_->ownsCaller()) return;
  for (const auto& [keeper, outcome] : ending) await(*keeper, *outcome);
  scheduler_->stop();
}

void LocalNimbus::resettle(const std::vector<std::shared_ptr<Keeper>>& keepers) {
  for (const auto& keeper : keepers) {
    const std::shared_ptr<Outcome> outcome = post(keeper, &Keeper::resettle);
    if (!scheduler_->ownsCaller()) await(*keeper, *outcome);
  }
}

void LocalNimbus::killSupervisor(const std::string& id) {
  const std::vector<std::string> owners = supervisors_.remove(id);
  std::vector<std::shared_ptr<Keeper>> affected = keepers();
  std::erase_if(affected, [&](const auto& keeper) { return std::ranges::count(owners, keeper->name()) == 0; });
  resettle(affected);
}

bool LocalNimbus::settleKeepers() {
  bool idle = true;
  for (const auto& keeper : keepers())
    await(*keeper, *post(keeper, [&idle](Keeper& target) { idle &= target.awaitIdle(); }));
  return idle;
}

void LocalNimbus::offerSlots() {
  std::vector<std::shared_ptr<Keeper>> lacking = keepers();
  std::erase_if(lacking, [](const auto& keeper) { return !keeper->read(std::mem_fn(&TopologyView::lacksSlots)); });
  resettle(lacking);
}

}  // namespace teacup
