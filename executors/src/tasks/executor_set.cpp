#include "tasks/executor_set.hpp"

namespace teacup {
namespace {

void addTo(StackDemand& total, const ComponentLayout& component, std::int64_t executors) {
  const StackDemand each = Executor::demandOf(component);
  total.stacks += each.stacks * executors;
  total.bytes += each.bytes * executors;
}

}  // namespace

ExecutorSet::ExecutorSet(Environment& environment, const std::vector<std::unique_ptr<Task>>& tasks)
    : environment_(environment), tasks_(tasks) {
  assignments_.ofTask.resize(static_cast<std::size_t>(environment.layout.taskCount()) + 1);
  assignments_.isHeld.resize(assignments_.ofTask.size());
  for (const ComponentLayout& component : environment.layout.components()) groups_.try_emplace(&component);
}

void ExecutorSet::forEachComponent(const Plan& plan,
                                   const std::function<void(const ComponentLayout&, Ranges)>& visit) const {
  for (auto first = plan.begin(); first != plan.end();) {
    const ComponentLayout& component = environment_.layout.componentOf(first->firstTask);
    const auto end = std::ranges::upper_bound(plan, component.tasks.back(), {}, &ExecutorRange::firstTask);
    visit(component, {first, end});
    first = end;
  }
}

StackDemand ExecutorSet::held() const {
  StackDemand total;
  for (const auto& [component, group] : groups_) addTo(total, *component, std::ssize(group));
  return total;
}

StackDemand ExecutorSet::lackingFor(const Plan& plan) const {
  StackDemand total;
  forEachComponent(plan, [&](const ComponentLayout& component, Ranges ranges) {
    addTo(total, component, std::max<std::int64_t>(0, std::ssize(ranges) - std::ssize(groups_.at(&component))));
  });
  return total;
}

std::shared_ptr<Executor> ExecutorSet::spawn(const ComponentLayout& component) {
  auto executor = std::make_shared<Executor>(environment_, component, assignments_);
  executor->spawn([exiting = exiting_, wake = environment_.listener.waker()] {
    const int before = exiting->fetch_sub(1);
    if (before == 1) wake();
  });
  return executor;
}

void ExecutorSet::dismiss(Executor& executor) {
  ++*exiting_;
  executor.exit();
}

void ExecutorSet::reserve(const Plan& plan) {
  std::vector<Group*> grown;
  grown.reserve(plan.size());
  try {
    forEachComponent(plan, [&](const ComponentLayout& component, Ranges ranges) {
      Group& group = groups_.at(&component);
      group.reserve(ranges.size());
      while (group.size() < ranges.size()) {
        group.push_back(spawn(component));
        grown.push_back(&group);
      }
    });
  } catch (...) {
    for (Group* group : grown) {
      dismiss(*group->back());
      group->back()->join();
      group->pop_back();
    }
    throw;
  }
}

// Returns an executor for each range. One that is in a task's turn may be held by it for long, so it either stays
// with that task, or is given no others.
std::vector<Executor*> ExecutorSet::match(const ComponentLayout& component, Ranges ranges) {
  Group& group = groups_.at(&component);
  std::vector<Executor*> matched(ranges.size()), free, held;
  for (const auto& executor : group) {
    const Task* running = executor->turn().task;
    if (running == nullptr) {
      free.push_back(executor.get());
      continue;
    }
    const auto own = std::ranges::lower_bound(ranges, running->id(), {}, &ExecutorRange::lastTask);
    Executor*& keeper = matched[static_cast<std::size_t>(own - ranges.begin())];
    if (keeper == nullptr) {
      keeper = executor.get();
    } else {
      held.push_back(executor.get());
    }
  }
  const auto wanted = static_cast<std::size_t>(std::ranges::count(matched, nullptr));
  try {
    group.reserve(group.size() + wanted);
    while (free.size() < wanted) {
      group.push_back(spawn(component));
      free.push_back(group.back().get());
    }
  } catch (const std::exception&) {
    free.insert(free.end(), held.begin(), held.end());
  }
  auto next = free.begin();
  for (Executor*& executor : matched) {
    if (executor != nullptr) continue;
    executor = *next;
    ++next;
  }
  return matched;
}

void ExecutorSet::assign(const Plan& plan) {
  forEachComponent(plan, [&](const ComponentLayout& component, Ranges ranges) {
    const auto executorOf = [this](int task) -> Executor*& {
      return assignments_.ofTask[static_cast<std::size_t>(task)];
    };
    std::map<Executor*, ExecutorRange> assigned;
    const auto isInPlace = [&](const ExecutorRange& range) {
      Executor* executor = executorOf(range.firstTask);
      return executor != nullptr && executor == executorOf(range.lastTask) &&
             assigned.emplace(executor, range).second;
    };
    if (std::ranges::all_of(ranges, isInPlace)) return;

    const std::vector<Executor*> matched = match(component, ranges);
    assigned.clear();
    const std::scoped_lock lock(assignments_.mutex);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      assigned.emplace(matched[i], ranges[i]);
      matched[i]->assign(ranges[i]);
      for (int task = ranges[i].firstTask; task <= ranges[i].lastTask; ++task) {
        executorOf(task) = matched[i];
        if (!assignments_.isHeld[static_cast<std::size_t>(task)]) {
          matched[i]->receive(*tasks_[static_cast<std::size_t>(task - 1)]);
        }
      }
    }
    for (const auto& executor : groups_.at(&component)) {
      if (!assigned.contains(executor.get())) executor->assign(ExecutorRange::none());
    }
  });
}

const TaskControl* ExecutorSet::aheadOf(int task) const {
  const Executor* executor = assignments_.ofTask[static_cast<std::size_t>(task)];
  const Task* running = executor != nullptr ? executor->turn().task : nullptr;
  return running != nullptr && running->id() != task ? running : nullptr;
}

std::vector<const TaskControl*> ExecutorSet::inTurnSince(TimePoint time) const {
  std::vector<const TaskControl*> tasks;
  for (const auto& entry : groups_) {
    for (const auto& executor : entry.second) {
      if (const Executor::Turn turn = executor->turn(); turn.task != nullptr && turn.start <= time) {
        tasks.push_back(turn.task);
      }
    }
  }
  return tasks;
}

void ExecutorSet::exit() {
  for (const auto& entry : groups_) {
    for (const auto& executor : entry.second) dismiss(*executor);
  }
}

void ExecutorSet::join() {
  for (const auto& task : tasks_) task->mailbox().signal().connect(nullptr);
  const auto groups = std::exchange(groups_, {});
  for (const auto& entry : groups) {
    for (const auto& executor : entry.second) executor->join();
  }
}

std::string ExecutorSet::findUnnoticedWork() const {
  for (const auto& entry : groups_) {
    for (const auto& executor : entry.second) {
      if (std::string work = executor->findUnnoticedWork(); !work.empty()) return work;
    }
  }
  return "";
}

void ExecutorSet::listMoves(std::vector<Move>& moves) const {
  const auto before = std::ssize(moves);
  for (const auto& entry : groups_) {
    for (const auto& executor : entry.second) executor->listMoves(moves);
  }
  std::stable_sort(moves.begin() + before, moves.end(),
                   [](const Move& a, const Move& b) { return a.task < b.task; });
}

}  // namespace teacup
