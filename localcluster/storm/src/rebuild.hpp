#pragma once

#include <teacup/cluster/run.hpp>

#include "graph/layout.hpp"

namespace teacup::storm {

/// In a worker: runs the body again as far as its submission of the worker's topology, and gives that to `serve`,
/// which ends the process. `components` has the id of each task's, as Storm has numbered them. Returns what went
/// wrong.
std::string rebuildAndServe(const ProgramBody& body, const Config& conf, const ValueMap& components,
                            const std::function<void(const TopologyLayout&)>& serve);

}  // namespace teacup::storm
