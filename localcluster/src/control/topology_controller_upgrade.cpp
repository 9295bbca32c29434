// This file has a controller's gray upgrade.
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "control/submission.hpp"
#include "control/topology_controller.hpp"

namespace teacup {

bool TopologyController::isUpgraded(std::size_t worker) const {
  return upgrade_ && std::ranges::none_of(deployment_->tasksOf(worker),
                                          [this](int task) { return deployment_->codeOf(task) == code_; });
}

std::shared_ptr<const TopologyLayout> TopologyController::upgradeCode() const {
  if (!upgrade_) {
    throw Error(
        text::cat("topology ", text::quote(name_), " has no open upgrade: submit with ", keys::kUpgrade, " first"));
  }
  return upgrade_->code;
}

std::vector<std::size_t> TopologyController::workersFor(const UpgradeOptions& options) const {
  std::vector<std::string> ids;
  ids.reserve(slots_.size());
  for (const Slot& slot : slots_) ids.push_back(slot.id());
  for (const std::string& id : options.workers) {
    if (std::ranges::count(ids, id) != 0) continue;
    throw InvalidTopologyException(
        text::cat("cannot upgrade worker ", text::quote(id), ": the topology has ", text::list(ids)));
  }
  const ComponentLayout* component = code_->find(options.component);
  if (component == nullptr && !options.component.empty()) {
    throw InvalidTopologyException(
        text::cat("cannot upgrade component ", text::quote(options.component), ", which does not exist",
                  text::didYouMean(options.component, code_->topology().componentIds())));
  }
  if (options.worker_num < 0) {
    throw InvalidTopologyException("the number of workers to upgrade must not be negative");
  }

  std::vector<std::size_t> chosen;
  for (std::size_t worker = 0; worker < ids.size(); ++worker) {
    bool wanted = options.worker_num == 0 || std::ssize(chosen) < options.worker_num;
    if (component != nullptr) {
      wanted =
          std::ranges::any_of(deployment_->tasksOf(worker), [&](int task) { return component->hasTask(task); });
    }
    if (!options.workers.empty()) wanted = std::ranges::count(options.workers, ids[worker]) != 0;
    if (wanted && !isUpgraded(worker)) chosen.push_back(worker);
  }
  return chosen;
}

// Drains, and then starts these tasks anew with `code`.
void TopologyController::switchCode(Deployment::Tasks tasks, const std::shared_ptr<const TopologyLayout>& code) {
  std::erase_if(tasks, [&](int task) { return deployment_->codeOf(task) == code; });
  if (tasks.empty()) return;
  stopTasks(tasks, Deployment::StopMode::Restart, drainLimit({}, code_->conf()));
  if (failure_) return;
  deployment_->setCode(tasks, code);
  restart();
  resumeSpouts();
}

void TopologyController::upgrade(const std::shared_ptr<const TopologyLayout>& code, const UpgradeOptions& options) {
  requireRunning("upgrade");
  if (code) requireSameGraph(*code_, *code);
  const std::shared_ptr<const TopologyLayout> next = code ? code : upgradeCode();
  Deployment::Tasks tasks;
  for (const std::size_t worker : workersFor(options)) {
    std::ranges::copy(deployment_->tasksOf(worker), std::back_inserter(tasks));
  }

  const Duration ttl = std::chrono::milliseconds(keys::setting(next->conf(), keys::kUpgradeTtl).asLong());
  upgrade_ = Upgrade{next, upgrade_ ? upgrade_->expiry : after(control_.now(), ttl)};
  publish(TopologyStatus::Upgrading);
  switchCode(std::move(tasks), next);
  publish(restingStatus());
}

void TopologyController::completeUpgrade() {
  const std::shared_ptr<const TopologyLayout> next = upgradeCode();
  Deployment::Tasks old = deployment_->allTasks();
  std::erase_if(old, [this](int task) { return deployment_->codeOf(task) != code_; });
  switchCode(std::move(old), next);
  // Workers of earlier steps go on with what they were given, and take the latest code at their next start.
  code_ = next;
  deployment_->setCode(deployment_->allTasks(), code_);
  upgrade_.reset();
  publish(restingStatus());
}

void TopologyController::rollbackUpgrade() {
  upgradeCode();  // It throws if no upgrade is open.
  switchCode(deployment_->allTasks(), code_);
  upgrade_.reset();
  publish(restingStatus());
}

}  // namespace teacup
