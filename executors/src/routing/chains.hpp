#pragma once

#include "graph/layout.hpp"

namespace teacup {

/// A task's place in a chain: a row of components with one task each, where each is the only subscriber of the one
/// before it, and has no other source.
struct ChainLink {
  /// 0 for the last.
  int nextTask = 0;
  /// How far along the chain it is, in [0, 1).
  double place = 0;
};

/// By task id, for the tasks that are in a chain.
std::map<int, ChainLink> findChains(const TopologyLayout& layout);

}  // namespace teacup
