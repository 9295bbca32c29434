#include "control/deployment.hpp"

#include <teacup/errors.hpp>

#include <numeric>

namespace teacup {

Deployment::Deployment(std::shared_ptr<const TopologyLayout> layout, const TopologyRuntime::Services& services,
                       std::vector<Fault> faults, ControlFiber& control)
    : control_(control),
      runtime_(std::make_shared<TopologyRuntime>(layout, services, std::move(faults))),
      quiescence_(*runtime_) {
  const auto count = static_cast<std::size_t>(layout->taskCount());
  tasks_.resize(count + 1, {std::move(layout)});
}

Deployment::Tasks Deployment::allTasks() const {
  Tasks all(tasks_.size() - 1);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

void Deployment::awaitCommands(const std::function<bool()>& done) {
  runtime_->status().commandsWatched = true;
  control_.waitUntil([&] {
    if (done()) return true;
    if (control_.abandoned() && !std::exchange(abandoned_, true)) halt();
    return false;
  });
  runtime_->status().commandsWatched = false;
}

void Deployment::awaitTasks(Tasks tasks, bool orSuspended) {
  const auto isDone = [&](const TaskControl& task) {
    return !task.hasCommands() || (orSuspended && task.report().suspended);
  };
  awaitCommands([&] {
    while (!tasks.empty() && isDone(runtime_->task(tasks.back()))) tasks.pop_back();
    return tasks.empty() || (orSuspended && control_.hurried());
  });
}

void Deployment::assign(Assignment assignment) {
  if (assignment.executors != assignment_.executors) {
    runtime_->releaseTasks();
    awaitCommands([this] { return runtime_->tasksAreReleased(); });
    runtime_->assignTasks(assignment.executors, control_.waker());
  }
  for (const Slot& slot : assignment_.slots) {
    if (std::ranges::count(assignment.slots, slot) != 0) continue;
    shutDown(workers_[slot.id()]);
    workers_.erase(slot.id());
  }
  const bool moves = !placement_ || assignment.workersByTask() != assignment_.workersByTask();
  assignment_ = std::move(assignment);
  if (!moves) return;
  placement_ = std::make_shared<const Placement>(layout(), assignment_.workersByTask());
  for (const auto& task : runtime_->tasks()) task->relocate(placement_);
}

bool Deployment::setUp(int task, bool up) {
  if (std::exchange(tasks_[static_cast<std::size_t>(task)].up, up) == up) return false;
  upCount_ += up ? 1 : -1;
  return true;
}

void Deployment::callHook(const std::function<void()>& call) {
  try {
    call();
  } catch (...) {
    const std::string message = "a worker hook threw: " + messageOf(std::current_exception());
    control_.taskFailed(0, std::make_exception_ptr(TopologyFailedException(message, "", 0, "")));
  }
}

void Deployment::startWorker(std::size_t index) {
  Worker& started = worker(index);
  started.running = true;
  started.startedAt = control_.now();
  const Tasks tasks = tasksOf(index);
  const TopologyLayout& code = *codeOf(tasks.front());
  for (const auto& makeHook : code.topology().worker_hooks) {
    callHook([&] {
      std::unique_ptr<IWorkerHook> hook = makeHook();
      hook->start(code.conf(), {layout().id(), assignment_.slots[index].id(), tasks});
      started.hooks.push_back(std::move(hook));
    });
  }
}

void Deployment::startTasks(bool active) {
  Tasks starting;
  for (std::size_t index = 0; index < assignment_.slots.size(); ++index) {
    if (worker(index).restartAt > control_.now()) continue;
    if (!worker(index).running) startWorker(index);
    for (const int task : tasksOf(index)) {
      if (setUp(task, true)) starting.push_back(task);
    }
  }
  // A task that is down drops its input, so all of them hold it before any starts.
  for (const int task : starting) runtime_->task(task).holdInput();
  std::map<const ComponentLayout*, std::shared_ptr<const TaskCode>> codes;
  for (const int task : starting) {
    const TopologyLayout& version = *codeOf(task);
    const ComponentLayout& component = version.componentOf(task);
    auto& code = codes[&component];
    if (!code)
      code = std::make_shared<const TaskCode>(
          TaskCode{component.spec->object.factory, component.conf, version.topology().task_hooks});
    runtime_->task(task).start(code, active);
  }
}

TimePoint Deployment::nextRestart() const {
  TimePoint next = kNever;
  for (const auto& entry : workers_) {
    if (!entry.second.running) next = std::min(next, entry.second.restartAt);
  }
  return next;
}

void Deployment::setActive(bool active, bool wait) {
  Tasks spouts;
  for (const auto& task : runtime_->tasks()) {
    if (task->component().role != ComponentLayout::Role::Spout) continue;
    task->setActive(active);
    spouts.push_back(task->id());
  }
  if (wait) awaitTasks(std::move(spouts), true);
}

void Deployment::halt() {
  for (const auto& task : runtime_->tasks()) task->halt();
}

void Deployment::stop(const Tasks& tasks, bool keepInput, const std::function<void()>& betweenStages) {
  for (Tasks& stage : inStages(layout(), tasks)) {
    std::erase_if(stage, [this](int task) { return !setUp(task, false); });
    const auto emitted = [&] {
      return std::accumulate(stage.begin(), stage.end(), std::uint64_t{0}, [this](std::uint64_t sum, int task) {
        return sum + runtime_->task(task).report().emitted.get();
      });
    };
    const std::uint64_t before = emitted();
    for (const int task : stage) runtime_->task(task).stop(keepInput);
    awaitTasks(stage, false);
    if (betweenStages && emitted() != before) betweenStages();
  }
}

void Deployment::shutDown(Worker& worker) {
  for (const auto& hook : std::exchange(worker.hooks, {})) callHook([&] { hook->shutdown(); });
  worker.running = false;
}

void Deployment::shutDownWorker(std::size_t index) { shutDown(worker(index)); }

void Deployment::kill(const Tasks& tasks) {
  for (const int task : tasks) {
    setUp(task, false);
    runtime_->task(task).kill();
  }
  awaitTasks(tasks, false);
}

Duration Deployment::killWorker(std::size_t index, bool backOff) {
  using namespace std::chrono_literals;
  kill(tasksOf(index));
  Worker& dead = worker(index);
  dead.hooks.clear();
  dead.running = false;
  if (!backOff) return {};
  const bool wasHealthy = control_.now() - dead.startedAt > 60s;
  dead.backOff = wasHealthy ? 100ms : std::clamp<Duration>(dead.backOff * 2, 100ms, 30s);
  dead.restartAt = control_.now() + dead.backOff;
  return dead.backOff;
}

void Deployment::exit() {
  runtime_->exitExecutors();
  control_.waitUntil([this] { return runtime_->executorsHaveExited(); });
  runtime_->joinExecutors();
}

void Deployment::setCode(const Tasks& tasks, const std::shared_ptr<const TopologyLayout>& code) {
  for (const int task : tasks) tasks_[static_cast<std::size_t>(task)].code = code;
}

}  // namespace teacup
