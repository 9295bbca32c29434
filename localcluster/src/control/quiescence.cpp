#include "control/quiescence.hpp"

namespace teacup {

std::vector<std::vector<int>> inStages(const TopologyLayout& layout, const std::vector<int>& tasks) {
  std::map<int, std::vector<int>> byDepth;
  for (const int task : tasks) {
    const ComponentLayout& component = layout.componentOf(task);
    byDepth[component.role == ComponentLayout::Role::Spout ? -1 : component.stage.depth].push_back(task);
  }
  std::vector<std::vector<int>> stages;
  stages.reserve(byDepth.size());
  for (auto& entry : byDepth) stages.push_back(std::move(entry.second));
  return stages;
}

void Quiescence::planFlush() {
  std::vector<int> spouts;
  std::vector<int> bolts;
  for (const auto& task : runtime_.tasks()) {
    if (!task->report().wantsFlush) continue;
    if (task->component().role == ComponentLayout::Role::Spout) {
      spouts.push_back(task->id());
    } else {
      bolts.push_back(task->id());
    }
  }
  unflushed_ = inStages(runtime_.layout(), bolts);
  if (!spouts.empty()) unflushed_.push_back(std::move(spouts));
  std::reverse(unflushed_.begin(), unflushed_.end());
}

bool Quiescence::flushNextStage(FlushReason reason) {
  if (unflushed_.empty()) return false;
  for (const int task : unflushed_.back()) runtime_.task(task).flush(reason);
  unflushed_.pop_back();
  return true;
}

bool Quiescence::hasPendingTrees() const {
  return std::ranges::any_of(runtime_.tasks(), [](const auto& task) { return task->report().pending.get() != 0; });
}

bool Quiescence::isComplete() {
  const RuntimeStatus& status = runtime_.status();
  std::uint64_t endings = 0;
  bool pending = false;
  const auto inputIsOver = [&] {
    endings = status.endings.load();
    pending = hasPendingTrees();
    return status.unfinishedSpouts.load() == 0 && status.busyTasks.load() == 0;
  };
  if (status.unfinishedSpouts.load() != 0 || !runtime_.quiet(inputIsOver)) return false;
  if (flushedEndings_ != endings) {
    flushedEndings_ = endings;
    planFlush();
  }
  const bool isFlushing = flushNextStage(FlushReason::EndOfInput);
  return !isFlushing && !pending;
}

void Quiescence::beginDrain() {
  drainPlanned_ = false;
  if (!unflushed_.empty()) flushedEndings_ = 0;  // The round that this cuts short is owed again.
}

bool Quiescence::isDrained() {
  bool awaitsAcks = false;
  const auto noTaskIsBusy = [&] {
    awaitsAcks = hasPendingTrees() &&
                 std::ranges::any_of(runtime_.tasks(), [](const auto& task) { return task->holdsTuples(); });
    return runtime_.status().busyTasks.load() == 0;
  };
  if (!runtime_.quiet(noTaskIsBusy)) return false;
  if (!drainPlanned_) {
    drainPlanned_ = true;
    planFlush();
  }
  const bool isFlushing = flushNextStage(FlushReason::Drain);
  return !isFlushing && !awaitsAcks;
}

}  // namespace teacup
