#include <teacup/graph/wiring_pass.hpp>

namespace teacup {

StormTopology runWiringPasses(StormTopology topology) {
  std::vector<const WiringPass*> passes;
  for (const ComponentSpecs* specs : {&topology.spouts, &topology.state_spouts, &topology.bolts}) {
    for (const auto& entry : *specs) {
      for (const WiringPass* pass : entry.second.traits.passes) {
        if (std::ranges::count(passes, pass) == 0) passes.push_back(pass);
      }
    }
  }
  std::ranges::stable_sort(passes, {}, &WiringPass::order);
  for (const WiringPass* pass : passes) pass->wire(topology);
  return topology;
}

}  // namespace teacup
