#pragma once

#include <teacup/state_spouts/state_spout.hpp>

#include "state_spouts/task_objects.hpp"

namespace teacup {

/// The table of one state spout task, as it stands. Changes reach subscribers as numbered tuples on the state
/// stream: (version, key, value, removed). One that is new, or has missed a number, copies this instead.
struct PublishedTable {
  static std::shared_ptr<PublishedTable> of(TopologyContext& context, int task) {
    return objectOfTask<PublishedTable>(context, task);
  }

  std::mutex mutex;
  std::map<Value, Value> entries;
  /// 0 until the spout has synchronized.
  std::int64_t version = 0;
  std::vector<TaskWaker> waiting;
};

}  // namespace teacup
