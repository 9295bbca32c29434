#pragma once

#include <teacup/cluster/run.hpp>

namespace teacup::storm {

/// Connects to the worker that listens at `socket`, and runs all its spouts and bolts until it ends.
[[noreturn]] void serveOverBridge(const std::string& socket, const ProgramBody& body);

}  // namespace teacup::storm
