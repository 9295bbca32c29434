#pragma once

#include <teacup/groupings/grouping.hpp>
#include <teacup/random.hpp>

#include <numeric>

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

/// Shuffle, and localOrShuffle.
class ShuffleGrouping final : public CustomStreamGrouping {
 public:
  explicit ShuffleGrouping(bool preferLocal) : preferLocal_(preferLocal) {}
  void prepare(const GroupingContext& context) override {
    round_ = {preferLocal_ && !context.localTasks.empty() ? context.localTasks : context.targetTasks, context.seed};
  }
  void chooseTasks(ValuesView, std::vector<int>& chosen) override { chosen.push_back(choose()); }
  const int& choose() { return round_.next(); }

 private:
  bool preferLocal_;
  ShuffledRound round_;
};

/// The tasks of the sender's worker; when the next of them is down or overloaded, any task that is not.
class LocalFirstGrouping final : public CustomStreamGrouping {
 public:
  void prepare(const GroupingContext& context) override {
    local_ = {context.localTasks, context.seed};
    all_ = {context.targetTasks, context.seed};
    isOverloaded_ = context.isOverloaded;
  }
  void chooseTasks(ValuesView, std::vector<int>& chosen) override {
    for (ShuffledRound* round : {&local_, &all_}) {
      for (std::size_t tries = round->size(); tries > 0; --tries) {
        if (const int task = round->next(); !isOverloaded_(task)) return chosen.push_back(task);
      }
    }
    chosen.push_back(local_.size() > 0 ? local_.next() : all_.next());
  }

 private:
  ShuffledRound local_;
  ShuffledRound all_;
  std::function<bool(int)> isOverloaded_;
};

class NoneGrouping final : public CustomStreamGrouping {
 public:
  void prepare(const GroupingContext& context) override {
    targets_ = context.targetTasks;
    random_ = Random(context.seed);
  }
  void chooseTasks(ValuesView, std::vector<int>& chosen) override {
    chosen.push_back(targets_[random_.below(targets_.size())]);
  }

 private:
  std::span<const int> targets_;
  Random random_;
};

/// The lowest so many tasks: one for global, every one for all, none for direct.
class LowestTasksGrouping final : public CustomStreamGrouping {
 public:
  explicit LowestTasksGrouping(std::size_t count) : count_(count) {}
  void prepare(const GroupingContext& context) override { targets_ = context.targetTasks.first(count_); }
  void chooseTasks(ValuesView, std::vector<int>& chosen) override {
    for (const int task : targets_) chosen.push_back(task);
  }

 private:
  std::size_t count_;
  std::span<const int> targets_;
};

}  // namespace teacup
