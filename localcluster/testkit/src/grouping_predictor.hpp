#pragma once

#include <teacup/testkit/grouping_prediction.hpp>

#include "graph/layout.hpp"

namespace teacup::testkit {

/// Makes any number of predictions for one scenario, which must outlive it.
class GroupingPredictor {
 public:
  static constexpr int kMostTasks = 4096;

  /// It throws UsageError for a scenario that makes no sense.
  explicit GroupingPredictor(const GroupingScenario& scenario);

  GroupingPrediction predict(const Grouping& grouping, int tasks) const;

 private:
  std::unique_ptr<TopologyLayout> layoutFor(const Grouping& grouping, int tasks) const;
  std::size_t tuplesFor(const Grouping& grouping, int tasks) const;

  const GroupingScenario& scenario_;
  /// The distinct keys are numbered from 0 in the order in which they come. This has the number of each key.
  std::vector<std::uint32_t> numbers_;
};

}  // namespace teacup::testkit
