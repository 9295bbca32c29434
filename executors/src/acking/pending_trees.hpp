#pragma once

#include <teacup/time.hpp>
#include <teacup/values/value.hpp>

#include <optional>
#include <set>

#include "acking/tree_table.hpp"

namespace teacup {

/// A spout task's trees, with their message ids and deadlines.
class PendingTrees {
 public:
  explicit PendingTrees(int task) : next_(tree::firstOf(task)), floor_(next_), stamped_(next_), expired_(next_) {}

  /// Forgets every tree. Ids go on counting, so that answers to the old ones find nothing.
  void restart(Duration timeout, Duration precision);

  Duration timeout() const { return timeout_; }
  std::size_t size() const { return trees_.size(); }
  std::uint64_t add(const Value& messageId) {
    trees_[next_] = messageId;
    ++next_;
    return next_ - 1;
  }
  /// Removes the tree, and returns its message id if it was still pending.
  std::optional<Value> take(std::uint64_t root);
  /// No tree below it is pending.
  std::uint64_t floor();

  /// Starts the timeouts of the trees added since the last call. Coming after the emits, it is never early, and it
  /// saves reading the clock for each of them.
  void stamp(TimePoint now);
  void resetTimeout(std::uint64_t root, TimePoint now);
  /// It may be earlier than the next tree that really times out.
  TimePoint nextDeadline();
  std::optional<std::uint64_t> nextExpired(TimePoint now);

 private:
  struct Stamp {
    std::uint64_t end;  // It covers the trees below this that no earlier stamp does.
    TimePoint deadline;
  };
  void dropFirstStamp();
  void forgetReset(std::uint64_t root);

  TreeTable<Value> trees_;
  std::uint64_t next_;
  std::uint64_t floor_;
  std::uint64_t stamped_;
  std::uint64_t expired_;
  Duration timeout_{};
  Duration precision_{};
  std::vector<Stamp> stamps_;
  std::size_t firstStamp_ = 0;
  TimePoint lastStampOpened_;
  std::map<std::uint64_t, TimePoint> resets_;
  std::set<std::pair<TimePoint, std::uint64_t>> resetsByDeadline_;
};

}  // namespace teacup
