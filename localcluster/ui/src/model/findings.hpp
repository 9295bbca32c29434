#pragma once

#include "model/activity.hpp"

namespace teacup::ui {

/// A finding is something about a component that is worth a look.
struct Finding {
  /// The kind is "bottleneck", "skewed" or "late".
  std::string kind;
  std::string component;
  /// The sentence continues the component's name, and gives the reason.
  std::string sentence;
};

/// If there is a bottleneck, it comes first.
std::vector<Finding> findingsOf(const StormTopology& topology,
                                const std::map<std::string, ComponentTotals>& components,
                                const Activities& activities);

/// Returns how many times the mean of its component's tasks the task has executed, or 0 if that is too little to
/// call it skewed.
double skewOf(const TaskInfo& task, const ComponentTotals& totals);

}  // namespace teacup::ui
