#include <teacup/graph/builder.hpp>

#include "wiring.hpp"

namespace teacup {

StormTopology TopologyBuilder::createTopology() const {
  StormTopology topology = topology_;
  // A program's own wrapper around one of the operators may pass on its kind without its passes.
  for (ComponentSpecs* specs : {&topology.spouts, &topology.bolts}) {
    for (auto& entry : *specs) {
      ComponentTraits& traits = entry.second.traits;
      const auto add = [&traits](bool needed, const WiringPass& pass) {
        if (needed && std::ranges::count(traits.passes, &pass) == 0) traits.passes.push_back(&pass);
      };
      add(traits.batchBolt, kBatchWiring);
      add(!traits.timestampField.empty(), kWatermarkWiring);
      add(traits.stateful, kCheckpointWiring);
    }
  }
  return runWiringPasses(std::move(topology));
}

}  // namespace teacup
