#include "executors/src/tasks/run.hpp"

#include <teacup/config/keys.hpp>

#include "executors/src/tasks/acker_task.hpp"
#include "executors/src/tasks/bolt_task.hpp"
#include "executors/src/tasks/spout_task.hpp"

namespace teacup {
namespace {

std::unique_ptr<Journal> makeJournal(const TopologyLayout& layout, const Log& log) {
  if (!layout.conf().get(keys::kExplain, false).asBool()) return nullptr;
  return std::make_unique<Journal>(
      layout, log, static_cast<std::size_t>(keys::setting(layout.conf(), keys::kExplainLimit).asLong()));
}

}  // namespace

Run::Run(std::shared_ptr<const TopologyLayout> layout, const Services& services, std::vector<Fault> faults)
    : layout_(std::move(layout)),
      environment_{*layout_,
                   services.scheduler,
                   services.log,
                   services.shared,
                   services.listener,
                   {std::move(faults), services.scheduler},
                   makeJournal(*layout_, services.log)} {
  for (int id = 1; id <= layout_->taskCount(); ++id) {
    switch (layout_->componentOf(id).role) {
      case ComponentLayout::Role::Spout: tasks_.push_back(std::make_unique<SpoutTask>(environment_, id)); break;
      case ComponentLayout::Role::Bolt:
        tasks_.push_back(std::make_unique<BoltTask>(environment_, id, layout_));
        break;
      case ComponentLayout::Role::Acker: tasks_.push_back(std::make_unique<AckerTask>(environment_, id)); break;
    }
  }
}

// Batches go back to their senders' pools, so every mailbox is emptied before any task goes.
Run::~Run() {
  for (const auto& task : tasks_) task->discardInput();
}

void Run::releaseTasks() {
  for (const auto& entry : executors_) {
    for (const auto& executor : entry.second) executor->assign({});
  }
}

void Run::assignTasks(const std::vector<ExecutorRange>& ranges, const std::function<void()>& onExit) {
  std::map<int, std::size_t> used;
  for (const ExecutorRange& range : ranges) {
    const ComponentLayout& component = layout_->componentOf(range.firstTask);
    auto& executors = executors_[component.tasks.front()];
    const std::size_t index = used[component.tasks.front()]++;
    if (index == executors.size()) {
      auto executor = std::make_shared<Executor>(environment_, component);
      executor->spawn([running = running_, onExit] {
        if (--*running == 0) onExit();
      });
      ++*running_;
      executors.push_back(std::move(executor));
    }
    std::vector<Task*> tasks;
    for (int id = range.firstTask; id <= range.lastTask; ++id) tasks.push_back(&task(id));
    executors[index]->assign(std::move(tasks));
  }
}

void Run::exitExecutors() {
  for (const auto& entry : executors_) {
    for (const auto& executor : entry.second) executor->exit();
  }
}

void Run::joinExecutors() {
  for (const auto& task : tasks_) task->mailbox().doorbell().connect(nullptr);
  for (const auto& entry : std::exchange(executors_, {})) {
    for (const auto& executor : entry.second) executor->join();
  }
}

}  // namespace teacup
