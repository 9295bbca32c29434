#pragma once

#include "graph/layout.hpp"
#include "transport/gate.hpp"

namespace teacup {

/// Returns what all the bolts' gates of a topology have in common.
Gate::Limits commonGateLimits(const TopologyLayout& layout);
/// Returns the limits of the gate of each of the component's tasks.
Gate::Limits gateLimitsOf(const TopologyLayout& layout, const ComponentLayout& component, Gate::Limits common);

}  // namespace teacup
