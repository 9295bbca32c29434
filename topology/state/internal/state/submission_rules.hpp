#pragma once

#include <teacup/graph/storm_topology.hpp>

#include "services/coordination.hpp"

// What a topology's guarantee demands of its graph and of its tasks.
namespace teacup {

/// Returns the problems that findProblems() finds, and then those that keep the guarantee from being given.
std::vector<std::string> findSubmissionProblems(std::string_view name, const Config& conf,
                                                const StormTopology& topology, bool withComponentChecks = true);

Coordination coordinationFor(const Config& conf);

}  // namespace teacup
