#pragma once

#include "graph/layout.hpp"
#include "worker/pipe.hpp"

namespace teacup::storm {

/// Runs one task of a spout or bolt until its worker ends it. What its code throws passes through.
void serveTask(WorkerPipe& pipe, const TopologyLayout& layout, int task);

}  // namespace teacup::storm
