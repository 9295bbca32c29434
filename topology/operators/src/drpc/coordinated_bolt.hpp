#pragma once

#include <teacup/graph/storm_topology.hpp>

namespace teacup::drpc::detail {

/// Makes a bolt that is no batch bolt say when it has done with each request, so that one may follow it. One
/// instance serves all requests, and a request is done when all its inputs have come and been answered.
ComponentObject coordinated(ComponentObject bolt);

}  // namespace teacup::drpc::detail
