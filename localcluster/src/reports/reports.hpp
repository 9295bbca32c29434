#pragma once

#include <teacup/cluster/local_cluster.hpp>

#include "control/topology_view.hpp"

// These functions turn a controller's view into the forms that users ask for.
namespace teacup {

TopologySummary summaryOf(const std::string& name, const TopologyView& view, TimePoint now);
TopologyInfo infoOf(const std::string& name, const TopologyView& view, TimePoint now);
/// Says what keeps the topology from completing, with a line for each thing.
std::string explanationOf(const std::string& name, const TopologyView& view);
/// Returns the label of each task whose call is waiting inside Boost.Fiber.
std::vector<std::string> tasksWaitingInBoost(const TopologyView& view);
std::string perfettoTraceOf(const History& history, const Assignment& assignment);

}  // namespace teacup
