#pragma once

#include <teacup/graph/storm_topology.hpp>

namespace teacup {

/// Returns the graph in Graphviz's language. System components and streams are left out unless asked for.
std::string toDot(const std::string& name, const StormTopology& topology, bool withSystem = false);

}  // namespace teacup
