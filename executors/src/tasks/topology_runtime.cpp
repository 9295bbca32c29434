#include "tasks/topology_runtime.hpp"

#include <teacup/config/keys.hpp>

#include "tasks/acker_task.hpp"
#include "tasks/bolt_task.hpp"
#include "tasks/executor.hpp"
#include "tasks/spout_task.hpp"

namespace teacup {
namespace {

std::unique_ptr<Journal> makeJournal(const TopologyLayout& layout, const Log& log) {
  if (!keepsExplanations(layout)) return nullptr;
  return std::make_unique<Journal>(
      layout, log, static_cast<std::size_t>(keys::setting(layout.conf(), keys::kExplainLimit).asLong()));
}

}  // namespace

struct TopologyRuntime::Parts final : SimulatedTopology {
  Parts(std::shared_ptr<const TopologyLayout> given, const Services& services, std::vector<Fault> faults)
      : layout(std::move(given)),
        environment{
            services, *layout, {std::move(faults), services.scheduler}, makeJournal(*layout, services.log)} {}
  // Batches go back to their senders' pools, so every mailbox is emptied before any task goes.
  ~Parts() override {
    for (const auto& task : tasks) task->discardInput();
  }

  TimePoint latestBusyTime() override {
    TimePoint latest = kNever;
    for (SpoutTask* spout : spouts) latest = std::min(latest, spout->latestBusyTime());
    return latest;
  }
  std::string findUnnoticedWork() override {
    for (const auto& entry : executors) {
      for (const auto& executor : entry.second) {
        if (std::string work = executor->findUnnoticedWork(); !work.empty()) return work;
      }
    }
    return "";
  }

  std::shared_ptr<const TopologyLayout> layout;
  Environment environment;
  std::vector<std::unique_ptr<Task>> tasks;
  std::vector<SpoutTask*> spouts;
  // By a component's first task. One that a rebalance leaves without tasks stays parked, since senders may wake it.
  std::map<int, std::vector<std::shared_ptr<Executor>>> executors;
};

TopologyRuntime::TopologyRuntime(std::shared_ptr<const TopologyLayout> layout, const Services& services,
                                 std::vector<Fault> faults)
    : layout_(std::move(layout)), parts_(std::make_shared<Parts>(layout_, services, std::move(faults))) {
  Environment& environment = parts_->environment;
  for (int id = 1; id <= layout_->taskCount(); ++id) {
    std::unique_ptr<Task> task;
    switch (layout_->componentOf(id).role) {
      case ComponentLayout::Role::Spout:
        task = std::make_unique<SpoutTask>(environment, id);
        parts_->spouts.push_back(static_cast<SpoutTask*>(task.get()));
        break;
      case ComponentLayout::Role::Bolt: task = std::make_unique<BoltTask>(environment, id, layout_); break;
      case ComponentLayout::Role::Acker: task = std::make_unique<AckerTask>(environment, id); break;
    }
    tasks_.push_back(parts_->tasks.emplace_back(std::move(task)).get());
  }
  services.scheduler.attach(parts_);
}

TopologyRuntime::~TopologyRuntime() = default;

RuntimeStatus& TopologyRuntime::status() const { return parts_->environment.status; }
const Journal* TopologyRuntime::journal() const { return parts_->environment.journal.get(); }
bool TopologyRuntime::quiet(const std::function<bool()>& meanwhile) const {
  return parts_->environment.network.quiet(meanwhile);
}

void TopologyRuntime::releaseTasks() {
  for (const auto& entry : parts_->executors) {
    for (const auto& executor : entry.second) executor->assign({});
  }
}

void TopologyRuntime::assignTasks(const std::vector<ExecutorRange>& ranges, const std::function<void()>& onExit) {
  std::map<int, std::size_t> used;
  for (const ExecutorRange& range : ranges) {
    const ComponentLayout& component = layout_->componentOf(range.firstTask);
    auto& executors = parts_->executors[component.tasks.front()];
    const std::size_t index = used[component.tasks.front()]++;
    if (index == executors.size()) {
      auto executor = std::make_shared<Executor>(parts_->environment, component);
      executor->spawn([running = running_, onExit] {
        if (--*running == 0) onExit();
      });
      ++*running_;
      executors.push_back(std::move(executor));
    }
    std::vector<Task*> tasks;
    for (int id = range.firstTask; id <= range.lastTask; ++id)
      tasks.push_back(parts_->tasks[static_cast<std::size_t>(id - 1)].get());
    executors[index]->assign(std::move(tasks));
  }
}

void TopologyRuntime::exitExecutors() {
  for (const auto& entry : parts_->executors) {
    for (const auto& executor : entry.second) executor->exit();
  }
}

void TopologyRuntime::joinExecutors() {
  for (const auto& task : parts_->tasks) task->mailbox().signal().connect(nullptr);
  for (const auto& entry : std::exchange(parts_->executors, {})) {
    for (const auto& executor : entry.second) executor->join();
  }
}

}  // namespace teacup
