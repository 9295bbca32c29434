#pragma once

#include <teacup/testkit/grouping_prediction.hpp>

namespace teacup::flux {

/// How long a grouping takes on this machine to choose the receivers of one tuple.
struct RoutingCost {
  /// Returns whether the two differ by no more than their noise.
  bool tiesWith(const RoutingCost& other) const;

  std::string name;
  prediction::Seconds median;
  /// A tenth of the runs were quicker than the first of these, and a tenth slower than the second.
  prediction::Seconds low;
  prediction::Seconds high;
};

/// Measures each grouping in many short runs, which are warmed up and interleaved. The result is in the order of
/// the groupings.
std::vector<RoutingCost> measureRouting(const std::vector<testkit::NamedGrouping>& groupings,
                                        const testkit::GroupingScenario& scenario);

/// Returns a table in which the quickest grouping comes first, and those that tie share a rank.
std::string tableOf(std::vector<RoutingCost> costs);

}  // namespace teacup::flux
