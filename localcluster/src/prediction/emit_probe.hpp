#pragma once

#include <teacup/graph/storm_topology.hpp>

#include <deque>
#include <mutex>

namespace teacup::prediction {

/// Counts and samples what a run emits. It subscribes a bolt to each stream, with a grouping that takes note and
/// chooses no task. That costs an emit far less than a task hook would, so the same run can measure the components.
class EmitProbe {
 public:
  /// What a run has emitted on one stream.
  struct Emits {
    double count = 0;
    /// These are the values of the first tuples, one after the other. They are only as true as the groupings need.
    ValueList values;
  };

  /// Returns a copy of the topology that reports here. Direct streams are left out.
  StormTopology attachTo(StormTopology topology);
  /// Call it after the run.
  std::map<GlobalStreamId, Emits> emits() const;

 private:
  class Listener;
  /// Only one task writes to a log.
  struct alignas(64) Log {
    GlobalStreamId stream;
    std::size_t width = 0;
    std::size_t count = 0;
    std::size_t kept = 0;
    ValueList values = {};
  };

  Log& openLog(const GroupingContext& context);
  static Emits merge(const std::vector<const Log*>& logs);

  std::mutex mutex_;
  std::deque<Log> logs_;
};

}  // namespace teacup::prediction
