#pragma once

#include "graph/layout.hpp"

namespace teacup {

/// A task's place in a chain: a row of components with one task each, where each is the only subscriber of the one
/// before it, and has no other source.
struct ChainLink {
  /// This is 0 for the last task.
  int nextTask = 0;
  /// This says how far along the chain it is, in [0, 1).
  double place = 0;
};

/// Returns the link of each task that is in a chain, by task id.
std::map<int, ChainLink> findChains(const TopologyLayout& layout);

}  // namespace teacup
