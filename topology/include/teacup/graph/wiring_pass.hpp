#pragma once

#include <teacup/graph/storm_topology.hpp>

namespace teacup {

/// A step of createTopology() that adds to the graph what one kind of component needs: streams, subscriptions,
/// wrappers or other components. A component asks for it in its traits. It must outlive every topology.
struct WiringPass {
  /// Passes run once each, the lowest first, and a later one's wrappers go around an earlier one's. Teacup's own
  /// are 100 (state spouts), 200 (batches), 300 (watermarks) and 400 (checkpoints).
  int order;
  void (*wire)(StormTopology& topology);
  /// At submission, returns what is wrong with the place in the graph of a component that asked for the pass.
  std::vector<std::string> (*check)(const StormTopology& topology, const std::string& component) = nullptr;
};

/// Runs the passes that the topology's components ask for.
StormTopology runWiringPasses(StormTopology topology);

}  // namespace teacup
