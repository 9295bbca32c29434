#include <teacup/graph/storm_topology.hpp>
#include <teacup/text.hpp>

namespace teacup {

const ComponentSpec* StormTopology::find(std::string_view id) const {
  for (const ComponentSpecs* specs : {&spouts, &bolts, &state_spouts}) {
    if (const auto found = specs->find(id); found != specs->end()) return &found->second;
  }
  return nullptr;
}

bool StormTopology::isSource(std::string_view id) const {
  const auto bolt = bolts.find(id);
  return bolt == bolts.end() || bolt->second.traits.declaredAsSpout;
}

std::vector<std::string> StormTopology::componentIds() const {
  std::vector<std::string> ids;
  for (const ComponentSpecs* specs : {&spouts, &bolts, &state_spouts}) {
    for (const auto& entry : *specs) ids.push_back(entry.first);
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

std::string StormTopology::label(std::string_view id) const {
  if (spouts.contains(id)) return "spout " + text::quote(id);
  if (state_spouts.contains(id)) return "state spout " + text::quote(id);
  return "bolt " + text::quote(id);
}

}  // namespace teacup
