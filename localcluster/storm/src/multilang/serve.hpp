#pragma once

#include <teacup/cluster/run.hpp>

namespace teacup::storm {

/// Runs one task of a spout or bolt, as a shell component's child, until its worker ends it.
[[noreturn]] void serveOverMultilang(const ProgramBody& body);

}  // namespace teacup::storm
