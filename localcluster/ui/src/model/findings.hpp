#pragma once

#include "model/activity.hpp"

namespace teacup::ui {

/// A finding is something that is worth a look.
struct Finding {
  /// The kind is "rollbacks", "failing", "bottleneck", "skewed" or "late".
  std::string kind;
  /// It is "" for a finding about the whole topology.
  std::string component;
  /// The sentence continues the component's name, if there is one, and gives the reason.
  std::string sentence;
};

/// What keeps the topology from making progress comes first, and then any bottleneck.
std::vector<Finding> findingsOf(const StormTopology& topology, const TopologyInfo& info,
                                const Activities& activities, TimePoint now);

/// Returns the causes of the latest rollbacks of all tasks, oldest first.
std::vector<ErrorInfo> rollbacksOf(const TopologyInfo& info);

/// Returns how many times the mean of its component's tasks the task has executed, or 0 if that is too little to
/// call it skewed.
double skewOf(const TaskInfo& task, const ComponentTotals& totals);

}  // namespace teacup::ui
