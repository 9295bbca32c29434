#pragma once

#include "model/activity.hpp"

namespace teacup::ui {

/// Something about a component that is worth a look.
struct Finding {
  /// "bottleneck", "skewed" or "late"
  std::string kind;
  std::string component;
  /// With its reason.
  std::string sentence;
};

/// The bottleneck first.
std::vector<Finding> findingsOf(const StormTopology& topology,
                                const std::map<std::string, ComponentTotals>& components,
                                const Activities& activities);

/// How many times the mean of its component's tasks it has executed, if that is enough to call it skewed; otherwise
/// 0.
double skewOf(const TaskInfo& task, const ComponentTotals& totals);

}  // namespace teacup::ui
