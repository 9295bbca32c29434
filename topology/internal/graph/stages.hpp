#pragma once

#include <teacup/graph/storm_topology.hpp>

namespace teacup {

struct Stage {
  /// Greater than the depth of everything upstream, outside the component's own cycle.
  int depth = 0;
  /// Shared by the components of one cycle; -1 outside any.
  int cycle = -1;
  /// In a cycle, its turn as tuples spread from the ways in.
  int place = 0;

  bool sharesCycleWith(const Stage& other) const { return cycle >= 0 && cycle == other.cycle; }
  /// Whether an edge from here to there closes a cycle. Without such edges, the graph has none.
  bool leadsBackTo(const Stage& other) const { return sharesCycleWith(other) && other.place <= place; }
};

/// Inputs from missing components are passed over.
std::map<std::string, Stage> findStages(const StormTopology& topology);

}  // namespace teacup
