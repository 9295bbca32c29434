#pragma once

#include <teacup/graph/storm_topology.hpp>

namespace teacup {

/// Returns every reason to refuse this submission. The components' own checks need the final
/// config.
std::vector<std::string> findProblems(std::string_view name, const Config& conf, const StormTopology& topology,
                                      bool withComponentChecks = true);

}  // namespace teacup
