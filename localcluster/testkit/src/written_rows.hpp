#pragma once

#include <map>
#include <mutex>

#include "state/dry_run.hpp"

namespace teacup::testkit {

/// Keeps what the tasks of one sink would have written in a dry run.
class WrittenRows {
 public:
  /// Call it before each start of a task. This object must outlive the task.
  void watch(TopologyContext& context) {
    WriteWatcher::of(context).onWrite = std::bind_front(&WrittenRows::add, this, context.getThisTaskId());
  }
  const std::vector<Values>& rows() const { return rows_; }

 private:
  void add(int task, std::span<const Value> rows, std::optional<std::int64_t> txid) {
    const std::scoped_lock lock(mutex_);
    if (txid && lastCommitted_[task] == txid) return;
    lastCommitted_[task] = txid;
    for (const Value& row : rows) rows_.emplace_back(row.asList());
  }

  std::mutex mutex_;
  std::map<int, std::optional<std::int64_t>> lastCommitted_;
  std::vector<Values> rows_;
};

}  // namespace teacup::testkit
