#pragma once

#include <teacup/random.hpp>

#include <numeric>

#include "groupings/task_chooser.hpp"

namespace teacup {

/// Goes round a list in a shuffled order. A random start and a stride coprime to the length stand in for a shuffled
/// copy, which would cost senders × receivers of memory.
class ShuffledRound {
 public:
  ShuffledRound() = default;
  ShuffledRound(std::span<const int> tasks, std::uint64_t seed) : tasks_(tasks) {
    if (tasks.empty()) return;
    Random random(seed);
    at_ = random.below(tasks.size());
    do {
      stride_ = 1 + random.below(tasks.size());
    } while (std::gcd(stride_, tasks.size()) != 1);
  }

  std::size_t size() const { return tasks_.size(); }
  const int& next() {
    at_ += stride_;
    if (at_ >= tasks_.size()) at_ -= tasks_.size();
    return tasks_[at_];
  }

 private:
  std::span<const int> tasks_;
  std::size_t at_ = 0;
  std::size_t stride_ = 1;
};

/// Serves both the shuffle and the localOrShuffle grouping.
class ShuffleGrouping final : public TaskChooser {
 public:
  explicit ShuffleGrouping(bool preferLocal) : preferLocal_(preferLocal) {}
  void prepare(const GroupingContext& context) override {
    round_ = {preferLocal_ && !context.localTasks.empty() ? context.localTasks : context.targetTasks, context.seed};
  }
  std::span<const int> choose(ValuesView) override { return {&round_.next(), 1}; }
  void chooseForRun(ColumnsView columns, std::vector<RowReceiver>& chosen) override {
    chosen.resize(columns.size());
    for (std::uint32_t row = 0; row < columns.size(); ++row) chosen[row] = {row, round_.next()};
  }

 private:
  bool preferLocal_;
  ShuffledRound round_;
};

/// Goes round the tasks of the sender's worker. When all are down or overloaded, it takes any task that is not.
class LocalFirstGrouping final : public TaskChooser {
 public:
  void prepare(const GroupingContext& context) override {
    local_ = {context.localTasks, context.seed};
    all_ = {context.targetTasks, context.seed};
    isOverloaded_ = context.isOverloaded;
  }
  std::span<const int> choose(ValuesView) override {
    for (ShuffledRound* round : {&local_, &all_}) {
      for (std::size_t tries = round->size(); tries > 0; --tries) {
        if (const int& task = round->next(); !isOverloaded_(task)) return {&task, 1};
      }
    }
    ShuffledRound& fallback = local_.size() > 0 ? local_ : all_;
    return {&fallback.next(), 1};
  }

 private:
  ShuffledRound local_;
  ShuffledRound all_;
  std::function<bool(int)> isOverloaded_;
};

class NoneGrouping final : public TaskChooser {
 public:
  void prepare(const GroupingContext& context) override {
    targets_ = context.targetTasks;
    random_ = Random(context.seed);
  }
  std::span<const int> choose(ValuesView) override { return {&targets_[random_.below(targets_.size())], 1}; }

 private:
  std::span<const int> targets_;
  Random random_;
};

/// Chooses the tasks with the lowest ids: one for global, every one for all, and none for direct.
class LowestTasksGrouping final : public TaskChooser {
 public:
  explicit LowestTasksGrouping(std::size_t count) : count_(count) {}
  void prepare(const GroupingContext& context) override { targets_ = context.targetTasks.first(count_); }
  std::span<const int> choose(ValuesView) override { return targets_; }
  void chooseForRun(ColumnsView columns, std::vector<RowReceiver>& chosen) override {
    chosen.resize(columns.size() * targets_.size());
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      const int task = targets_[target];
      for (std::size_t row = 0; row < columns.size(); ++row) {
        chosen[row * targets_.size() + target] = {static_cast<std::uint32_t>(row), task};
      }
    }
  }

 private:
  std::size_t count_;
  std::span<const int> targets_;
};

}  // namespace teacup
