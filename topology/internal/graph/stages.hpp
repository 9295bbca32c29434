#pragma once

#include <teacup/graph/storm_topology.hpp>

namespace teacup {

/// Where a component lies in the flow of tuples.
struct Stage {
  /// It is greater than the depth of everything upstream, outside the component's own cycle.
  int depth = 0;
  /// The components of one cycle share this number. It is -1 outside any cycle.
  int cycle = -1;
  /// In a cycle, this is the component's turn as tuples spread from the ways in.
  int place = 0;

  bool sharesCycleWith(const Stage& other) const { return cycle >= 0 && cycle == other.cycle; }
  /// Returns whether an edge from here to there closes a cycle. Without such edges, the graph has none.
  bool leadsBackTo(const Stage& other) const { return sharesCycleWith(other) && other.place <= place; }
};

/// Inputs from missing components are passed over.
std::map<std::string, Stage> findStages(const StormTopology& topology);

}  // namespace teacup
