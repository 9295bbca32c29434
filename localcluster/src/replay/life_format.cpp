#include "replay/life_format.hpp"

#include <teacup/text.hpp>

namespace teacup {
namespace {

const std::vector<std::string>& lifeStepNames() {
  static const std::vector<std::string> kNames = {"record", "pause", "tasks", "new run", "restart"};
  return kNames;
}

}  // namespace

Value writeLife(const Life& life) {
  ValueList steps;
  for (const LifeStep& step : life) {
    steps.emplace_back(ValueMap{{"kind", lifeStepNames()[static_cast<std::size_t>(step.kind)]},
                                {"component", step.source.componentId},
                                {"stream", step.source.streamId},
                                {"number", step.number},
                                {"upgrades", step.upgrades}});
  }
  return steps;
}

Life readLife(const DocumentNode& steps, const MockedSources& sources) {
  Life life;
  std::map<GlobalStreamId, std::size_t> taken;
  for (const DocumentNode& node : steps.items()) {
    const auto name = std::ranges::find(lifeStepNames(), node["kind"].string());
    if (name == lifeStepNames().end()) node["kind"].refuse("must be one of " + text::list(lifeStepNames()));
    LifeStep step{.kind = static_cast<LifeStep::Kind>(name - lifeStepNames().begin()),
                  .source = {node["component"].string(), node["stream"].string()},
                  .number = node["number"].integer(0, INT32_MAX),
                  .upgrades = node["upgrades"].expect(Value::Type::Bool).asBool()};
    const auto tuples = sources.tuples.find(step.source);
    if (step.kind == LifeStep::Kind::Record && tuples != sources.tuples.end()) {
      std::size_t& place = taken[step.source];
      if (place == tuples->second.size()) node.refuse("is a record that the file's sources lack");
      step.values = tuples->second[place];
      ++place;
    }
    life.push_back(std::move(step));
  }
  return life;
}

}  // namespace teacup
