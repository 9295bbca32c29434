#pragma once

#include <teacup/random.hpp>

#include "groupings/key_groupings.hpp"

namespace teacup {

/// Estimates each key's share of the latest tuples, and never too low. It is a count-min sketch whose counts are
/// halved at intervals, so that a key which cools down is forgotten.
class KeyShares {
 public:
  KeyShares() = default;
  /// It can tell the keys that are a sixth of one task's load from the others.
  explicit KeyShares(std::size_t tasks)
      : counts_(std::bit_ceil(std::max<std::size_t>(256, 32 * tasks))),
        interval_(std::max<std::size_t>(2048, 64 * tasks)),
        total_(interval_ / 2) {}

  /// Counts a tuple of the key with that well-mixed hash. The key's share is the result over total().
  std::uint32_t add(std::uint64_t hash) {
    if (total_ == 2 * interval_) halve();
    ++total_;
    const std::size_t mask = counts_.size() - 1;
    std::uint32_t& first = counts_[hash & mask];
    std::uint32_t& second = counts_[hash >> 32 & mask];
    const std::uint32_t count = std::min(first, second) + 1;
    first = std::max(first, count);
    second = std::max(second, count);
    return count;
  }
  std::uint64_t total() const { return total_; }

 private:
  void halve() {
    for (std::uint32_t& count : counts_) count /= 2;
    total_ = interval_;
  }

  std::vector<std::uint32_t> counts_;
  std::uint64_t interval_ = 0;
  /// It starts above zero, so that the first few keys do not seem hot.
  std::uint64_t total_ = 0;
};

/// Keeps a cold key on one or two tasks, and spreads a hot key over as many as its share needs. It follows Nasir et
/// al., "When Two Choices Are not Enough" (2016).
///
/// Each key has a row of tasks that all senders agree on, and a hot key uses the start of its row. The sender
/// estimates each task's backlog from what it has sent, as if all tasks were just fast enough.
class HotKeyGrouping final : public KeyGrouping {
 public:
  using KeyGrouping::KeyGrouping;

  void prepare(const GroupingContext& context) override {
    KeyGrouping::prepare(context);
    tasks_ = static_cast<std::uint32_t>(targets_.size());
    shares_ = KeyShares(tasks_);
    doneAt_.assign(tasks_, 0);
    timeForATuple_ = tasks_ * (kTimeBetweenTuples - 1);
    random_ = Random(static_cast<std::uint64_t>(context.sourceTask));
  }

  std::span<const int> choose(ValuesView values) override {
    std::uint64_t key = 0;
    for (const std::size_t index : indices_) key = key * kOddMultiplier + java::hash(values[index]);
    const std::uint64_t hash = Random(key).next();
    const Row row = rowOf(hash);
    const std::uint64_t demand = std::uint64_t{shares_.add(hash)} * tasks_ * kTasksForOneTasksLoad;
    now_ += kTimeBetweenTuples;
    const std::uint32_t task =
        demand < shares_.total() ? forColdKey(row) : forHotKey(row, demand / shares_.total());
    doneAt_[task] = std::max(doneAt_[task], now_) + timeForATuple_;
    return {&targets_[task], 1};
  }

 private:
  /// The row begins with these two tasks, and goes on with those after the second.
  struct Row {
    std::uint32_t first;
    std::uint32_t second;
  };

  static constexpr std::uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
  /// The tasks are taken to have one part in this many to spare, which bounds the imbalance.
  static constexpr std::uint64_t kTimeBetweenTuples = 40;
  /// A hot key has this many tasks for each that it could keep busy, so that it can fill the gaps between others.
  static constexpr std::uint64_t kTasksForOneTasksLoad = 6;
  /// A hot key looks further for a task if the best so far has a backlog of more tuples than this.
  static constexpr std::uint64_t kMostBacklog = 6;
  /// A cold key bears this many times as much, so that it seldom needs its second task.
  static constexpr std::uint64_t kPatienceOfAColdKey = 3;

  static std::uint32_t scaled(std::uint64_t bits, std::uint64_t bound) {
    return static_cast<std::uint32_t>((bits & UINT32_MAX) * bound >> 32);
  }
  std::uint32_t wrapped(std::uint32_t task) const { return task >= tasks_ ? task - tasks_ : task; }
  Row rowOf(std::uint64_t hash) const {
    const std::uint32_t first = scaled(hash >> 32, tasks_);
    return {first, wrapped(first + 1 + scaled(hash, tasks_ - 1))};
  }

  /// It starts at one tuple, since many senders that each have sent little all favour the same tasks.
  std::uint64_t allowedBacklog() const {
    return std::min(timeForATuple_ + now_ / 64, kMostBacklog * timeForATuple_);
  }
  /// This has no branch, since the processor could not guess it.
  std::uint32_t lighterOf(std::uint32_t one, std::uint32_t other) const {
    const std::uint32_t otherIsLighter = doneAt_[other] < doneAt_[one] ? 1 : 0;
    return one + otherIsLighter * (other - one);
  }

  std::uint32_t forColdKey(Row row) const {
    const bool isOverloaded = doneAt_[row.first] > now_ + kPatienceOfAColdKey * allowedBacklog();
    return isOverloaded ? lighterOf(row.first, row.second) : row.first;
  }

  std::uint32_t forHotKey(Row row, std::uint64_t width) {
    std::uint32_t task = lighterOf(row.first, lighterAmong(row, width));
    while (doneAt_[task] > now_ + allowedBacklog() && width < std::uint64_t{4} * tasks_) {
      width *= 2;
      task = lighterOf(task, lighterAmong(row, width));
    }
    return task;
  }

  /// Draws two of the `width` tasks from the row's second on, and returns the one with less to do.
  std::uint32_t lighterAmong(Row row, std::uint64_t width) {
    const std::uint64_t bits = random_.next();
    const std::uint64_t bound = std::min<std::uint64_t>(width, tasks_);
    return lighterOf(wrapped(row.second + scaled(bits, bound)), wrapped(row.second + scaled(bits >> 32, bound)));
  }

  std::uint32_t tasks_ = 0;
  KeyShares shares_;
  /// Time goes by the tuples that the sender emits.
  std::uint64_t now_ = 0;
  std::uint64_t timeForATuple_ = 0;
  /// This is when each task will have worked off what it has been sent.
  std::vector<std::uint64_t> doneAt_;
  Random random_;
};

}  // namespace teacup
