#pragma once

#include <teacup/cluster/local_cluster.hpp>

#include "control/topology_view.hpp"

// What a controller's view says, in the forms that users ask for.
namespace teacup {

TopologySummary summaryOf(const std::string& name, const TopologyView& view, TimePoint now);
TopologyInfo infoOf(const std::string& name, const TopologyView& view, TimePoint now);
/// What keeps it from completing, a line for each thing.
std::string explanationOf(const std::string& name, const TopologyView& view);
std::string perfettoTraceOf(const History& history, const Assignment& assignment);

}  // namespace teacup
