#include "job/job_description.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "state/marks.hpp"
#include "state/state_location.hpp"

namespace teacup {
namespace {

constexpr std::string_view kDescriptionKey = "description";

/// Returns whether tuples can get from one component to the other.
bool leadsTo(const StormTopology& topology, const std::string& from, const std::string& to) {
  std::set<std::string> seen{to};
  std::vector<std::string> waiting{to};
  while (!waiting.empty()) {
    const ComponentSpec* spec = topology.find(waiting.back());
    waiting.pop_back();
    if (spec == nullptr) continue;
    for (const auto& [input, grouping] : spec->common.inputs) {
      if (!isUserEdge(input)) continue;
      if (input.componentId == from) return true;
      if (seen.insert(input.componentId).second) waiting.push_back(input.componentId);
    }
  }
  return false;
}

/// Lists the named components and the outputs that are upstream or downstream of a component.
std::string placeOf(const StormTopology& topology, const std::string& id) {
  std::set<std::string> landmarks;
  for (const std::string& other : topology.componentIds()) {
    const ComponentTraits& traits = topology.find(other)->traits;
    const auto* sink = traits.find<marks::WritesOutside>();
    if (traits.has<marks::Numbered>() && sink == nullptr) continue;
    if (other != id && !leadsTo(topology, id, other) && !leadsTo(topology, other, id)) continue;
    landmarks.insert(traits.has<marks::Numbered>() ? sink->output : other);
  }
  return text::list({landmarks.begin(), landmarks.end()});
}

ComponentDescription describeComponent(const StormTopology& topology, const std::string& id) {
  const ComponentSpec& spec = *topology.find(id);
  ComponentDescription component;
  if (const auto* user = spec.traits.find<marks::UserTable>()) {
    component.tables[kUserTable].content = user->content.description;
  }
  if (const auto* runtime = spec.traits.find<marks::KeepsRuntimeState>()) {
    component.tables[kRuntimeTable].content = runtime->content.description;
  }
  // A sink's transactions mean the same however its rows were dealt out.
  const bool keepsItsInputs = !spec.traits.has<marks::CommitsInTwoPhases>();
  for (const auto& [input, grouping] : spec.common.inputs) {
    if (keepsItsInputs && !isSystemId(input.streamId)) component.groupings.insert(grouping.toString());
  }
  if (const auto* numbered = spec.traits.find<marks::Numbered>()) {
    component.prefix = numbered->prefix;
    component.place = placeOf(topology, id);
  }
  return component;
}

Value valueOf(const ComponentDescription& component) {
  ValueList tables;
  for (const auto& [content, tasksBeforeGuess] : component.tables) {
    tables.push_back(Value::list({content, tasksBeforeGuess}));
  }
  return ValueMap{{"tasks", component.tasks},
                  {"tables", std::move(tables)},
                  {"groupings", listOf(component.groupings)},
                  {"prefix", component.prefix},
                  {"place", component.place}};
}

ComponentDescription componentFrom(const Value& stored) {
  ComponentDescription component{.tasks = static_cast<int>(stored["tasks"].asLong()),
                                 .prefix = std::string(stored["prefix"].asString()),
                                 .place = std::string(stored["place"].asString())};
  for (const TableKind kind : kTableKinds) {
    const ValueList& table = stored["tables"].asList().at(kind).asList();
    component.tables[kind] = {std::string(table.at(0).asString()), static_cast<int>(table.at(1).asLong())};
  }
  for (const Value& grouping : stored["groupings"].asList()) component.groupings.emplace(grouping.asString());
  return component;
}

}  // namespace

JobDescription JobDescription::of(const StormTopology& topology, const Config& conf, const TaskCounts& tasksOf) {
  JobDescription job;
  job.topology = conf.get(keys::kName, "").asString();
  for (const std::string& id : componentsWithState(topology, conf)) {
    ComponentDescription component = describeComponent(topology, id);
    component.tasks = tasksOf(id);
    job.components.emplace(id, std::move(component));
  }
  return job;
}

JobDescription JobDescription::storedIn(StateStore& store, const StateProvider::Commit& last) {
  Value stored;
  store.load(ownerOfDescription(), [&](const Value& /*key*/, Value value) { stored = std::move(value); });
  JobDescription job;
  if (stored.isNull()) {
    job.wasStored = false;
    for (const auto& [id, tasks] : last.shape) job.components[id].tasks = tasks;
    return job;
  }
  for (const auto& [id, component] : stored["components"].asMap()) job.components[id] = componentFrom(component);
  job.identity = stored["identity"].asString();
  job.topology = stored["topology"].asString();
  job.oldPositions = static_cast<OldPositions>(stored["old positions"].asLong());
  if (!stored["accepted"].isNull()) job.outputsAcceptedAt = stored["accepted"].asLong();
  if (!stored["rescaled"].isNull()) job.rescaledAt = stored["rescaled"].asLong();
  return job;
}

void JobDescription::storeWith(StoreChanges changes, StateStore& store, std::int64_t txid) const {
  ValueMap described;
  for (const auto& [id, component] : components) described.emplace(id, valueOf(component));
  ValueMap stored{{"components", std::move(described)},
                  {"identity", identity},
                  {"topology", topology},
                  {"old positions", static_cast<int>(oldPositions)}};
  if (outputsAcceptedAt) stored.emplace("accepted", *outputsAcceptedAt);
  if (rescaledAt) stored.emplace("rescaled", *rescaledAt);
  EncodedChanges description;
  description.put(kDescriptionKey, std::move(stored));
  changes.insert_or_assign(ownerOfDescription(), std::move(description));
  store.store({txid, shape()}, changes);
}

StateProvider::Shape JobDescription::shape() const {
  StateProvider::Shape tasks;
  for (const auto& [id, component] : components) tasks.emplace(id, component.tasks);
  return tasks;
}

}  // namespace teacup
