// The JSON holds what the user gave the builder. What the builder adds is added again when it is read.
#include <teacup/files/text_reader.hpp>
#include <teacup/graph/builder.hpp>
#include <teacup/graph/registry.hpp>
#include <teacup/shell/shell_components.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include "batches/marks.hpp"
#include "formats/document.hpp"
#include "state/submission_rules.hpp"

namespace teacup {
namespace {

constexpr std::string_view kTopologyFormat = "teacup-topology";
constexpr std::int64_t kTopologyVersion = 1;

Value writeInput(const std::string& bolt, const GlobalStreamId& input, const Grouping& grouping) {
  ValueMap written{{"component", input.componentId},
                   {"stream", input.streamId},
                   {"grouping", groupingNames()[static_cast<std::size_t>(grouping.kind)]}};
  if (!grouping.fields.empty()) written["fields"] = listOf(grouping.fields);
  if (grouping.kind == Grouping::Kind::Custom) {
    if (grouping.name.empty()) {
      throw Error(text::cat("JSON cannot hold the custom grouping of bolt ", text::quote(bolt),
                            ": take it from a ComponentRegistry"));
    }
    written["name"] = grouping.name;
  }
  return written;
}

Value writeComponent(const std::string& id, const ComponentSpec& spec) {
  const ComponentObject& object = spec.object;
  if (object.kind == ComponentObject::Kind::Serialized) {
    throw Error(text::cat("JSON cannot hold component ", text::quote(id),
                          ", which is a C++ object: take it from a ComponentRegistry"));
  }
  ValueMap written{{"parallelism_hint", spec.common.parallelism_hint}};
  if (object.kind == ComponentObject::Kind::Named) {
    written.insert({{"name", object.name}, {"args", object.args}});
  } else {
    ValueMap streams;
    for (const auto& [name, info] : spec.common.streams) {
      if (!isSystemId(name)) {
        streams[name] = ValueMap{{"fields", listOf(info.output_fields)}, {"direct", info.direct}};
      }
    }
    written.insert({{"command", listOf(object.command)}, {"streams", streams}});
  }
  if (!spec.common.json_conf.empty()) written["conf"] = spec.common.json_conf.entries();
  ValueList inputs;
  for (const auto& [input, grouping] : spec.common.inputs) {
    if (isUserEdge(input)) inputs.push_back(writeInput(id, input, grouping));
  }
  if (!inputs.empty()) written["inputs"] = inputs;
  return written;
}

/// A batch spout runs as a bolt, but the user gave it to the builder as a spout.
std::string sectionOf(const StormTopology& topology, const std::string& id) {
  if (topology.spouts.contains(id) || topology.find(id)->traits.has<marks::BatchSpout>()) return "spouts";
  return topology.bolts.contains(id) ? "bolts" : "state_spouts";
}

Config readConf(const DocumentNode& node) {
  Config conf;
  for (const auto& [key, entry] : node.entries()) {
    if (const std::string problem = keys::problemWith(key, entry.value()); !problem.empty()) {
      entry.refuse("is refused: " + problem);
    }
    conf.put(key, entry.value());
  }
  return conf;
}

Fields readFields(const DocumentNode& node) {
  const std::vector<std::string> names = node.strings();
  return blaming(node, [&] { return Fields(names); });
}

template <class Shell>
ComponentObject readObject(const DocumentNode& node, const ComponentRegistry& registry) {
  if (node["command"].isNull()) {
    const std::string name = node["name"].string();
    const ValueList args = node["args"].isNull() ? ValueList() : node["args"].expect(Value::Type::List).asList();
    return blaming(node["name"], [&] { return registry.create(name, args); });
  }
  const std::vector<std::string> command = node["command"].strings();
  Shell shell = blaming(node["command"], [&] { return Shell(command); });
  for (const auto& [name, stream] : node["streams"].entries()) {
    stream.allowOnly({"fields", "direct"});
    shell.declareStream(name, readFields(stream["fields"]),
                        !stream["direct"].isNull() && stream["direct"].expect(Value::Type::Bool).asBool());
  }
  return componentObject(std::move(shell));
}

void readInput(const DocumentNode& node, const ComponentRegistry& registry, BoltDeclarer& bolt) {
  node.allowOnly({"component", "stream", "grouping", "fields", "name"});
  const std::string kind = node["grouping"].string();
  const auto found = std::ranges::find(groupingNames(), kind);
  if (found == groupingNames().end()) {
    node["grouping"].refuse("must be one of " + text::list(groupingNames()) +
                            text::didYouMean(kind, groupingNames()));
  }
  Grouping grouping{static_cast<Grouping::Kind>(found - groupingNames().begin()), readFields(node["fields"])};
  if (grouping.kind == Grouping::Kind::Fields && grouping.fields.empty()) {
    node["fields"].refuse("must name the fields to group by");
  }
  if (grouping.kind == Grouping::Kind::Custom) {
    const std::string name = node["name"].string();
    grouping = blaming(node["name"], [&] { return registry.grouping(name); });
  }
  bolt.grouping(
      {node["component"].string(), node["stream"].isNull() ? std::string(kDefaultStream) : node["stream"].string()},
      std::move(grouping));
}

void readComponent(const std::string& section, const std::string& id, const DocumentNode& node,
                   const ComponentRegistry& registry, TopologyBuilder& builder) {
  const bool isBolt = section == "bolts";
  node.allowOnly({"name", "args", "command", "streams", "parallelism_hint", "conf", "inputs"});
  const int parallelism =
      node["parallelism_hint"].isNull() ? 1 : static_cast<int>(node["parallelism_hint"].integer(1, INT32_MAX));
  const ComponentObject object =
      isBolt ? readObject<ShellBolt>(node, registry) : readObject<ShellSpout>(node, registry);
  const Config conf = readConf(node["conf"]);
  if (isBolt) {
    BoltDeclarer bolt =
        blaming(node, [&] { return builder.setBolt(id, object, parallelism).addConfigurations(conf); });
    for (const DocumentNode& input : node["inputs"].items()) readInput(input, registry, bolt);
    return;
  }
  if (!node["inputs"].isNull()) node["inputs"].refuse("is refused: a spout has no inputs");
  blaming(node, [&] {
    if (section == "spouts") {
      builder.setSpout(id, object, parallelism).addConfigurations(conf);
    } else {
      builder.setStateSpout(id, object, parallelism).addConfigurations(conf);
    }
  });
}

/// Puts each problem at the line of the component that it begins with.
void refuseInvalid(const StormTopology& topology, const Document& document) {
  std::vector<std::string> problems =
      findSubmissionProblems("topology", topology.conf, topology, /*withComponentChecks=*/false);
  std::map<std::string, Document::Path> places;
  for (const std::string& id : topology.componentIds()) {
    places[topology.label(id)] = {topology.bolts.contains(id) ? "bolts" : "spouts", id};
  }
  for (std::string& problem : problems) {
    const auto next = places.upper_bound(problem);
    const bool placed = next != places.begin() && problem.starts_with(std::prev(next)->first);
    problem = text::cat(document.where(placed ? std::prev(next)->second : Document::Path()), ": ", problem);
  }
  if (!problems.empty()) throw InvalidTopologyException(std::move(problems));
}

}  // namespace

std::string topologyToJson(const StormTopology& topology) {
  if (!topology.worker_hooks.empty() || !topology.task_hooks.empty()) {
    throw Error("JSON cannot hold a topology's hooks");
  }
  if (topology.state_provider) throw Error("JSON cannot hold a state provider that is a C++ object");
  std::map<std::string, ValueMap> sections;
  for (const std::string& id : topology.componentIds()) {
    if (isSystemId(id)) continue;
    sections[sectionOf(topology, id)][id] = writeComponent(id, *topology.find(id));
  }
  ValueMap document{{"format", kTopologyFormat}, {"version", kTopologyVersion}, {"conf", topology.conf.entries()}};
  document.insert(sections.begin(), sections.end());
  return toJson(std::move(document), 2) + "\n";
}

StormTopology topologyFromJson(std::string_view json, const ComponentRegistry& registry,
                               const std::string& source) {
  if (json.size() > Document::kMaxBytes) {
    throw Error(text::cat(source, ": larger than the limit of ", Document::kMaxBytes >> 20, " MiB"));
  }
  const Document document = parseJsonDocument(json, source, 5);
  const DocumentNode root(document);
  root.expectFormat(kTopologyFormat, kTopologyVersion);
  root.allowOnly({"format", "version", "conf", "spouts", "bolts", "state_spouts"});
  TopologyBuilder builder;
  builder.conf() = readConf(root["conf"]);
  for (const std::string section : {"spouts", "state_spouts", "bolts"}) {
    for (const auto& [id, node] : root[section].entries()) readComponent(section, id, node, registry, builder);
  }
  StormTopology topology = blaming(root, [&] { return builder.createTopology(); });
  refuseInvalid(topology, document);
  return topology;
}

StormTopology loadTopology(const std::string& path, const ComponentRegistry& registry) {
  return topologyFromJson(readTextFile(path, Document::kMaxBytes), registry, path);
}

}  // namespace teacup
