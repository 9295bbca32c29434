#include "client/admission.hpp"

#include <teacup/graph/validation.hpp>

namespace teacup::storm {

Config admitForStorm(const std::string& name, Config conf, const StormTopology& topology) {
  std::vector<std::string> problems = findProblems(name, conf, topology);
  std::ranges::move(findObstacles(topology, conf), std::back_inserter(problems));
  if (!problems.empty()) throw InvalidTopologyException(std::move(problems));
  return conf;
}

}  // namespace teacup::storm
