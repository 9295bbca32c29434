#pragma once

#include "tasks/topology_runtime.hpp"

namespace teacup {

/// Groups task ids into stages: spouts, then bolts upstream first, then ackers.
std::vector<std::vector<int>> inStages(const TopologyLayout& layout, const std::vector<int>& tasks);

/// Finds out when a run is complete or drained, and on the way has its components flush, one stage at a time.
/// Ask again whenever the run has gone quiet.
class Quiescence {
 public:
  explicit Quiescence(TopologyRuntime& runtime) : runtime_(runtime) {}

  bool isComplete();
  void beginDrain();
  /// Trees that only a timeout could end do not hold up a drain.
  bool isDrained();

 private:
  void planFlush();
  bool flushNextStage(FlushReason reason);
  bool hasPendingTrees() const;

  TopologyRuntime& runtime_;
  std::vector<std::vector<int>> unflushed_;  // The next stage is the last.
  bool drainPlanned_ = false;
  std::uint64_t flushedEndings_ = 0;
};

}  // namespace teacup
