#pragma once

#include <teacup/state/stateful_bolt.hpp>

#include "spout/input.hpp"

namespace teacup::connectors {

/// Merges the lists of inputs that a spout's tasks have stored into one, which each new task gets.
std::vector<StateEntries> rescaleInputs(const std::vector<StateEntries>& before, int tasks);

/// Decides what it means that an earlier task had no entry for the input. Call it once the input has been looked
/// for.
void settleUnknownTurns(Input& input);

}  // namespace teacup::connectors
