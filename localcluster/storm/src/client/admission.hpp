#pragma once

#include <teacup/storm.hpp>

namespace teacup::storm {

/// Returns `conf`, or throws InvalidTopologyException with every problem and obstacle.
Config admitForStorm(const std::string& name, Config conf, const StormTopology& topology);

}  // namespace teacup::storm
