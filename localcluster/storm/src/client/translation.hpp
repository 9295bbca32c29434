#pragma once

#include <teacup/storm.hpp>

#include <nimbus_types.h>

// Between Teacup's types and Nimbus's.
namespace teacup::storm {

/// Returns `conf`, or throws InvalidTopologyException with every problem and obstacle.
Config admitForStorm(const std::string& name, Config conf, const StormTopology& topology);
/// The topology must have no obstacles. Every component becomes a shell component, most of which start this
/// program.
wire::Graph graphOf(const StormTopology& topology);
/// `conf`, with what makes Storm behave as the local cluster does.
Config confForStorm(Config conf);

TopologySummary summaryOf(const wire::Listing& listing);
/// Storm counts by executor, so each executor's counts stand with its first task.
TopologyInfo infoOf(const wire::Listing& listing, const wire::Details& details);

}  // namespace teacup::storm
