#include "client/translation.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/graph/validation.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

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

wire::Component componentOf(const ComponentSpec& spec) {
  wire::Command command;
  command.program = runsByItself(spec) ? spec.object.command[0] : "/bin/sh";
  command.argument = runsByItself(spec) ? spec.object.command[1] : launch::kScriptPath;
  wire::Component component;
  component.code.__set_shell(command);
  component.wiring.parallelism = spec.common.parallelism_hint;
  component.wiring.conf = toJson(spec.common.json_conf.entries());
  for (const auto& [stream, info] : spec.common.streams) {
    component.wiring.outputs[stream].fields = info.output_fields.toList();
    component.wiring.outputs[stream].direct = info.direct;
  }
  for (const auto& [input, grouping] : spec.common.inputs) {
    wire::Source source;
    source.component = input.componentId;
    source.stream = input.streamId;
    component.wiring.inputs[source] = routingOf(grouping).value_or(wire::Routing());
  }
  return component;
}

}  // namespace

std::vector<std::string> findObstacles(const StormTopology& topology, const Config& conf) {
  std::vector<std::string> obstacles;
  const auto refuse = [&](const std::string& what) {
    obstacles.push_back(what + ", which cannot run on Apache Storm");
  };
  if (!topology.worker_hooks.empty() || !topology.task_hooks.empty())
    refuse("the topology has a worker or task hook in C++");
  if (conf.get(keys::kUpgrade) == Value(true)) refuse("topology.upgrade asks for a gray upgrade");
  if (isExactlyOnce(conf)) refuse("teacup.guarantee asks for exactly once");
  for (const std::string& id : topology.componentIds()) {
    if (isSystemId(id)) continue;
    const ComponentSpec& spec = *topology.find(id);
    const std::string label = topology.label(id);
    if (spec.traits.stateful)
      refuse(label + (spec.traits.rewinds ? " is a stateful spout" : " is a stateful bolt"));
    if (!spec.traits.onlyLocal.empty()) refuse(label + " is " + spec.traits.onlyLocal);
    if (spec.traits.windowed) refuse(label + " is a windowed bolt");
    if (spec.traits.batchSpout || spec.traits.batchBolt) refuse(text::quote(id) + " is a batch component");
    if (topology.state_spouts.contains(id)) refuse(text::quote(id) + " is a state spout");
    for (const keys::Key key : {keys::kMessageTimeout, keys::kEnableTimeouts}) {
      if (spec.common.json_conf.contains(key)) refuse(text::cat(label, " has a ", key, " of its own"));
    }
    for (const auto& [input, grouping] : spec.common.inputs) {
      if (!routingOf(grouping))
        refuse(
            text::cat(label, " takes ", text::quote(input.componentId), " by ", grouping.toString(), " grouping"));
    }
  }
  return obstacles;
}

namespace {

wire::Graph graphOf(const StormTopology& topology) {
  wire::Graph graph;
  for (const auto& [id, spec] : topology.spouts) graph.spouts[id] = componentOf(spec);
  for (const auto& [id, spec] : topology.bolts) graph.bolts[id] = componentOf(spec);
  return graph;
}

Config confForStorm(Config conf) {
  constexpr keys::Key kEvenShuffle = "topology.disable.loadaware.messaging",
                      kJavaOptions = "topology.worker.childopts";
  if (!conf.contains(kEvenShuffle)) conf.put(kEvenShuffle, true);
  // What its JSON parser makes of a long double, a list and a map would end the worker on the way to another.
  constexpr keys::Key kSerializable = "topology.kryo.register";
  ValueList classes = conf.get(kSerializable, ValueList()).asList();
  classes.insert(classes.end(), {"java.math.BigDecimal", "org.apache.storm.shade.net.minidev.json.JSONArray",
                                 "org.apache.storm.shade.net.minidev.json.JSONObject"});
  conf.put(kSerializable, classes);
  // Without this, Storm's JSON parser makes an Integer of a small number, which hashes unlike a Long when negative.
  constexpr std::string_view kLongs = "-DJSON_SMART_SIMPLE=true";
  const Value given = conf.get(kJavaOptions, "");
  if (!given.is(Value::Type::List)) return conf.put(kJavaOptions, text::cat(given.asString(), " ", kLongs));
  ValueList options = given.asList();
  options.emplace_back(kLongs);
  return conf.put(kJavaOptions, options);
}

}  // namespace

Translation translate(const StormTopology& topology, Config conf, const Config& /*cluster*/,
                      std::size_t /*machines*/) {
  return {graphOf(topology), confForStorm(std::move(conf))};
}

}  // namespace teacup::storm
