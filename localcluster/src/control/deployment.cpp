#include "control/deployment.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <numeric>

#include "state/submission_rules.hpp"
#include "warn_once.hpp"

namespace teacup {

Deployment::Deployment(std::shared_ptr<const TopologyLayout> layout, const TopologyRuntime::Services& services,
                       std::vector<Fault> faults, ControlFiber& control)
    : control_(control),
      log_(services.log),
      runtime_(
          std::make_shared<TopologyRuntime>(layout, coordinationFor(layout->conf()), services, std::move(faults))),
      quiescence_(*runtime_) {
  const auto count = static_cast<std::size_t>(layout->taskCount());
  tasks_.resize(count + 1, {std::move(layout)});
}

Deployment::Tasks Deployment::allTasks() const {
  Tasks all(tasks_.size() - 1);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

TimePoint Deployment::graceEnd() const {
  return after(control_.now(), std::chrono::seconds(keys::setting(layout().conf(), keys::kShutdownGrace).asLong()));
}

// `done` is tested after each command, and at each of `checkTimes`.
void Deployment::awaitCommands(const std::function<bool()>& done, std::initializer_list<TimePoint> checkTimes) {
  TaskWait wait(control_, *runtime_, log_);
  runtime_->status().commandsWatched = true;
  for (TimePoint testedAt = control_.now(); !done(); testedAt = control_.now()) {
    if (control_.abandoned() && !abandoned_) {
      abandoned_ = true;
      halt();
    }
    TimePoint next = kNever;
    for (const TimePoint time : checkTimes) {
      if (time > testedAt) next = std::min(next, time);
    }
    wait.park(next);
  }
  runtime_->status().commandsWatched = false;
}

// A task that shares its executor with one that runs on may get no turn for as long as that one's call lasts. After
// the grace it is left to stop when it can: its commands keep their order.
void Deployment::awaitStops(const Tasks& tasks, TimePoint deadline, const std::function<void()>& interrupt) {
  const TimePoint grace = graceEnd();
  const auto isOver = [&](int task) {
    if (!runtime_->task(task).hasCommands()) return true;
    const TaskControl* ahead = runtime_->executors().aheadOf(task);
    return ahead != nullptr && isUp(ahead->id()) && (control_.now() >= grace || control_.hurried());
  };
  bool interrupted = false;
  auto next = tasks.begin();
  awaitCommands(
      [&] {
        next = std::find_if_not(next, tasks.end(), isOver);
        const bool overdue = control_.now() >= deadline || control_.hurried();
        if (next != tasks.end() && overdue && !interrupted) {
          interrupted = true;
          interrupt();
        }
        return next == tasks.end();
      },
      {deadline, grace});
}

bool Deployment::awaitQuiet(TimePoint deadline, const std::function<bool()>& done,
                            const std::function<TimePoint()>& nextCheck) {
  TaskWait wait(control_, *runtime_, log_);
  ++runtime_->status().watchers;
  bool reached = false;
  while (!control_.hurried()) {
    reached = done();
    if (reached || control_.now() >= deadline) break;
    wait.park(nextCheck ? std::min(deadline, nextCheck()) : deadline);
  }
  --runtime_->status().watchers;
  return reached;
}

void Deployment::reserve(const Executors::Plan& plan) {
  Executors& executors = runtime_->executors();
  if (const std::string obstacle = executors.lackingFor(plan).obstacle(); !obstacle.empty()) throw Error(obstacle);
  std::string refusal;
  try {
    executors.reserve(plan);
    return;
  } catch (const std::system_error& error) {
    refusal = text::cat("the system refuses a thread: ", error.what());
  } catch (const std::bad_alloc&) {
    refusal = "the system refuses memory";
  } catch (const Error& error) {
    refusal = error.what();
  }
  awaitCommands([&] { return !executors.areExiting(); });
  throw Error(refusal);
}

// A task whose call outlasts the grace moves when that returns.
void Deployment::move(const Executors::Plan& plan) {
  Executors& executors = runtime_->executors();
  executors.assign(plan);
  if (assignment_.executors.empty()) return;
  const TimePoint grace = graceEnd();
  awaitCommands([&] { return !executors.areMoving() || control_.hurried() || control_.now() >= grace; }, {grace});
}

void Deployment::assign(Assignment assignment) {
  if (assignment.executors != assignment_.executors) move(assignment.executors);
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

void Deployment::markUp(int task, bool up) {
  TaskState& state = tasks_[static_cast<std::size_t>(task)];
  if (state.up == up) return;
  state.up = up;
  upCount_ += up ? 1 : -1;
}

void Deployment::callHook(const std::function<void()>& call) {
  const auto guarded = [&] {
    try {
      call();
    } catch (...) {
      const std::string message = "a worker hook threw: " + messageOf(std::current_exception());
      control_.taskFailed(0, std::make_exception_ptr(TopologyFailedException(message, "", 0, "")));
    }
  };
  const Duration limit = TaskWait::watchdogLimit(layout());
  control_.runWatched(guarded, [this, limit, warnings = WarnOnce()](Duration held) mutable {
    if (held < limit || !warnings.isFirst("slow hook")) return;
    log_.write(LogLevel::Warn, text::cat("a worker hook has not returned for ", held / std::chrono::milliseconds(1),
                                         " ms; operations on this topology wait for it"));
  });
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
      if (isUp(task)) continue;
      markUp(task, true);
      starting.push_back(task);
    }
  }
  // A task that is down drops its input, so all of them hold it before any starts.
  for (const int task : starting) runtime_->task(task).holdInput();
  std::map<const ComponentLayout*, std::shared_ptr<const TaskCode>> codes;
  for (const int task : starting) {
    const TopologyLayout& version = *codeOf(task);
    const ComponentLayout& component = version.componentOf(task);
    auto& code = codes[&component];
    if (!code) {
      code = std::make_shared<const TaskCode>(
          TaskCode{component.spec->object.factory, component.conf, version.topology().task_hooks});
    }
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
  if (!wait) return;
  const TimePoint grace = graceEnd();
  const auto isDone = [this](int id) {
    const TaskControl* ahead = runtime_->executors().aheadOf(id);
    return !runtime_->task(id).hasCommands() || (ahead != nullptr ? *ahead : runtime_->task(id)).report().suspended;
  };
  awaitCommands(
      [&] {
        while (!spouts.empty() && isDone(spouts.back())) spouts.pop_back();
        return spouts.empty() || control_.hurried() || control_.now() >= grace;
      },
      {grace});
}

void Deployment::holdSpoutsTimers(bool hold) {
  for (const auto& task : runtime_->tasks()) {
    if (task->component().role == ComponentLayout::Role::Spout) task->holdTimers(hold);
  }
}

void Deployment::halt() { halt(allTasks()); }

void Deployment::halt(const Tasks& tasks) {
  for (const int task : tasks) runtime_->task(task).halt();
}

void Deployment::stop(const Tasks& tasks, StopMode mode, TimePoint deadline) {
  const bool restarts = mode == StopMode::Restart;
  bool halted = false;
  // Tasks that are to restart are halted a stage at a time: with its queue kept, a halted task holds its senders
  // back.
  const auto haltAll = [&] {
    if (restarts || halted) return;
    halted = true;
    halt();
  };
  if (control_.now() >= deadline) haltAll();
  for (Tasks& stage : inStages(layout(), tasks)) {
    // An acker has no code to change, and keeps the trees of the spouts that run on.
    if (restarts && layout().componentOf(stage.front()).role == ComponentLayout::Role::Acker) continue;
    const auto emitted = [&] {
      return std::accumulate(stage.begin(), stage.end(), std::uint64_t{0}, [this](std::uint64_t sum, int task) {
        return sum + runtime_->task(task).report().emitted.get();
      });
    };
    const std::uint64_t before = emitted();
    for (const int task : stage) {
      if (!isUp(task)) continue;
      markUp(task, false);
      runtime_->task(task).stop(restarts);
    }
    awaitStops(stage, deadline, [&] {
      if (restarts) {
        halt(stage);
      } else {
        haltAll();
      }
    });
    if (halted || emitted() == before) continue;
    const bool isQuiet = awaitQuiet(deadline, [this] { return runtime_->quiet(); });
    if (!isQuiet) haltAll();
  }
  std::set<int> workers;
  for (const int task : tasks) workers.insert(placement_ ? workerOf(task) : -1);
  workers.erase(-1);
  for (const int index : workers) shutDown(worker(static_cast<std::size_t>(index)));
}

void Deployment::shutDown(Worker& worker) {
  for (const auto& hook : worker.hooks) callHook([&] { hook->shutdown(); });
  worker.hooks.clear();
  worker.running = false;
}

void Deployment::kill(const Tasks& tasks) {
  for (const int task : tasks) {
    markUp(task, false);
    runtime_->task(task).kill();
  }
  awaitStops(tasks, kNever, [] {});
}

Duration Deployment::killWorker(std::size_t index, bool backOff) {
  using namespace std::chrono_literals;
  kill(tasksOf(index));
  Worker& dead = worker(index);
  callHook([&] { dead.hooks.clear(); });
  dead.running = false;
  if (!backOff) return {};
  const bool wasHealthy = control_.now() - dead.startedAt > 60s;
  dead.backOff = wasHealthy ? 100ms : std::clamp<Duration>(dead.backOff * 2, 100ms, 30s);
  dead.restartAt = control_.now() + dead.backOff;
  return dead.backOff;
}

void Deployment::exit() {
  Executors& executors = runtime_->executors();
  executors.exit();
  awaitCommands([&] { return !executors.areExiting(); });
  executors.join();
}

void Deployment::setCode(const Tasks& tasks, const std::shared_ptr<const TopologyLayout>& code) {
  for (const int task : tasks) tasks_[static_cast<std::size_t>(task)].code = code;
}

}  // namespace teacup
