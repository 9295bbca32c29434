#include "bridge/wiring.hpp"

#include <teacup/config/keys.hpp>

#include "graph/stages.hpp"

namespace teacup::storm {

std::map<std::string, std::set<std::string>> signalSenders(const StormTopology& topology) {
  const std::map<std::string, Stage> stages = findStages(topology);
  std::map<std::string, std::set<std::string>> senders;
  for (const auto& [id, bolt] : topology.bolts) {
    std::set<std::string>& own = senders[id];
    for (const auto& input : bolt.common.inputs) {
      const auto source = stages.find(input.first.componentId);
      if (source != stages.end() && !source->second.leadsBackTo(stages.at(id))) own.insert(source->first);
    }
    if (!own.empty()) continue;
    for (const auto& spout : topology.spouts) own.insert(spout.first);
  }
  return senders;
}

Duration messageTimeoutIn(const Config& conf) {
  if (!keys::setting(conf, keys::kEnableTimeouts).asBool()) return Duration::max();
  return std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong());
}

}  // namespace teacup::storm
