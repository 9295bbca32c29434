// Every component becomes a shell component, most of which start this program, and Storm does the groupings.
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "client/routes.hpp"
#include "guarantee.hpp"
#include "launch.hpp"

namespace teacup::storm {
namespace {

std::optional<wire::Routing> routingOf(const Grouping& grouping) {
  wire::Routing routing;
  switch (grouping.kind) {
    case Grouping::Kind::Fields: routing.__set_byFields(grouping.fields.toList()); break;
    case Grouping::Kind::Global: routing.__set_byFields({}); break;
    case Grouping::Kind::Shuffle: routing.__set_shuffle({}); break;
    case Grouping::Kind::All: routing.__set_everyTask({}); break;
    case Grouping::Kind::None: routing.__set_anyTask({}); break;
    case Grouping::Kind::Direct: routing.__set_direct({}); break;
    case Grouping::Kind::LocalOrShuffle: routing.__set_localOrShuffle({}); break;
    default: return std::nullopt;
  }
  return routing;
}

// Storm's own shell component is a program and exactly one argument. A bolt of that shape needs nobody in between,
// unless it is meant to run in the submitter's folder. Any other runs as the child of this program.
bool runsByItself(const ComponentSpec& spec) {
  const std::vector<std::string>& command = spec.object.command;
  return command.size() == 2 && !spec.common.inputs.empty() && command[1].starts_with('/') &&
         (command[0].starts_with('/') || command[0].find('/') == std::string::npos);
}

wire::Component shellComponent(const ComponentSpec& spec) {
  wire::Command command;
  command.program = runsByItself(spec) ? spec.object.command[0] : "/bin/sh";
  command.argument = runsByItself(spec) ? spec.object.command[1] : launch::kScriptPath;
  // What Storm's JSON parser makes of a long double, a list and a map would end the worker on the way to another.
  wire::Component component =
      bareComponent(spec.common, {"java.math.BigDecimal", "org.apache.storm.shade.net.minidev.json.JSONArray",
                                  "org.apache.storm.shade.net.minidev.json.JSONObject"});
  component.code.__set_shell(command);
  for (const auto& [stream, info] : spec.common.streams) {
    component.wiring.outputs[stream].fields = info.output_fields.toList();
    component.wiring.outputs[stream].direct = info.direct;
  }
  for (const auto& [input, grouping] : spec.common.inputs)
    component.wiring.inputs[sourceOf(input.componentId, input.streamId)] =
        routingOf(grouping).value_or(wire::Routing());
  return component;
}

}  // namespace

std::vector<std::string> beyondMultilang(const StormTopology& topology, const Config& conf) {
  std::vector<std::string> found;
  if (!topology.worker_hooks.empty() || !topology.task_hooks.empty())
    found.emplace_back("the topology has a worker or task hook in C++");
  if (isExactlyOnce(conf)) found.emplace_back("teacup.guarantee asks for exactly once");
  for (const std::string& id : topology.componentIds()) {
    if (isSystemId(id)) continue;
    const ComponentSpec& spec = *topology.find(id);
    const std::string label = topology.label(id);
    if (spec.traits.stateful)
      found.push_back(label + (spec.traits.rewinds ? " is a stateful spout" : " is a stateful bolt"));
    if (spec.traits.windowed) found.push_back(label + " is a windowed bolt");
    if (spec.traits.batchSpout || spec.traits.batchBolt) found.push_back(text::quote(id) + " is a batch component");
    if (topology.state_spouts.contains(id)) found.push_back(text::quote(id) + " is a state spout");
    for (const keys::Key key : {keys::kMessageTimeout, keys::kEnableTimeouts}) {
      if (spec.common.json_conf.contains(key)) found.push_back(text::cat(label, " has a ", key, " of its own"));
    }
    for (const auto& [input, grouping] : spec.common.inputs) {
      if (!routingOf(grouping))
        found.push_back(
            text::cat(label, " takes ", text::quote(input.componentId), " by ", grouping.toString(), " grouping"));
    }
  }
  return found;
}

Translation translateForMultilang(const StormTopology& topology, Config conf, const Config& cluster) {
  wire::Graph graph;
  for (const auto& [id, spec] : topology.spouts) graph.spouts[id] = shellComponent(spec);
  for (const auto& [id, spec] : topology.bolts) graph.bolts[id] = shellComponent(spec);

  constexpr keys::Key kEvenShuffle = "topology.disable.loadaware.messaging",
                      kJavaOptions = "topology.worker.childopts";
  if (!conf.contains(kEvenShuffle)) conf.put(kEvenShuffle, true);
  // Without this, Storm's JSON parser makes an Integer of a small number, which hashes unlike a Long when negative.
  constexpr std::string_view kLongs = "-DJSON_SMART_SIMPLE=true";
  const Value given = conf.get(kJavaOptions, cluster.get(kJavaOptions, ""));
  if (given.is(Value::Type::List)) {
    ValueList options = given.asList();
    options.emplace_back(kLongs);
    conf.put(kJavaOptions, options);
  } else {
    conf.put(kJavaOptions, text::cat(given.asString(), " ", kLongs));
  }
  return {graph, std::move(conf)};
}

}  // namespace teacup::storm
