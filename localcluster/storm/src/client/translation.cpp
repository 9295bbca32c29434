#include "client/translation.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <iostream>

#include "bridge/wiring.hpp"
#include "client/routes.hpp"
#include "guarantee.hpp"
#include "named_providers.hpp"

namespace teacup::storm {
namespace {

using Reach = StateProvider::Reach;
constexpr std::string_view kWithoutJdk =
    "this build has no bridge, since it was made without a JDK of version 17 or later";

bool takesBridge(const Config& conf) {
  return !bridgeJar().empty() && conf.get(keys::kStormRoute) != Value("multilang");
}

/// Empty if it stores nothing, or names a provider that validation refuses.
std::optional<Reach> reachOfState(const StormTopology& topology, const Config& conf) {
  const auto stores = [&](const std::string& id) {
    return topology.find(id)->traits.stateful || topology.find(id)->traits.batchSpout;
  };
  if (!isExactlyOnce(conf) && std::ranges::none_of(topology.componentIds(), stores)) return std::nullopt;
  if (topology.state_provider) return topology.state_provider->reach();
  try {
    const std::shared_ptr<StateProvider> named = providerNamedIn(conf);
    return named ? named->reach() : Reach::Process;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string sqliteAcross(const std::string& spread) {
  return text::cat("its state is in a local SQLite file, which cannot serve ", spread,
                   " of Apache Storm: keep it in Redis");
}

}  // namespace

std::vector<std::string> findObstacles(const StormTopology& topology, const Config& conf) {
  std::vector<std::string> obstacles;
  const auto refuse = [&](const std::string& what) {
    obstacles.push_back(what + ", which cannot run on Apache Storm");
  };
  if (conf.get(keys::kUpgrade) == Value(true)) refuse("topology.upgrade asks for a gray upgrade");
  for (const std::string& id : topology.componentIds()) {
    if (const std::string& what = topology.find(id)->traits.onlyLocal; !what.empty())
      refuse(topology.label(id) + " is " + what);
    if (id == kPostbox) refuse(topology.label(id) + " has the name of the bridge's own bolt");
  }
  if (takesBridge(conf)) {
    const std::optional<Reach> reach = reachOfState(topology, conf);
    if (reach == Reach::Machine && conf.get(keys::kWorkers, 1) > Value(1))
      obstacles.push_back(sqliteAcross("several workers"));
    if (reach == Reach::Process && isExactlyOnce(conf))
      obstacles.emplace_back(
          "its state is in memory, which dies with a worker of Apache Storm: exactly once needs it in Redis");
    return obstacles;
  }
  if (conf.get(keys::kStormRoute) == Value("bridge"))
    obstacles.push_back(text::cat(keys::kStormRoute, " asks for the bridge, but ", kWithoutJdk));
  for (const std::string& what : beyondMultilang(topology, conf)) {
    obstacles.push_back(text::cat(what, ", which cannot run on Apache Storm's multilang route",
                                  bridgeJar().empty() ? text::cat(": ", kWithoutJdk) : ""));
  }
  return obstacles;
}

Translation translate(const StormTopology& topology, Config conf, const Config& cluster, std::size_t machines) {
  if (!takesBridge(conf)) {
    if (!conf.contains(keys::kStormRoute))
      std::cerr << text::cat(
          "teacup warning: ", kWithoutJdk,
          ". Each task will be a process that speaks JSON, at less than a tenth of the bridge's speed\n");
    return translateForMultilang(topology, std::move(conf), cluster);
  }
  const Config whole = Config(cluster).putAll(conf);
  const std::optional<Reach> reach = reachOfState(topology, whole);
  if (reach == Reach::Machine && machines > 1)
    throw InvalidTopologyException(sqliteAcross(text::cat("the ", machines, " machines")));
  if (reach == Reach::Process)
    std::cerr << "teacup warning: the topology's state is in one worker's memory, and is lost if that dies: keep "
                 "it in Redis\n";
  return translateForBridge(topology, std::move(conf), cluster);
}

wire::Component bareComponent(const ComponentCommon& common, const ValueList& classesForKryo) {
  constexpr keys::Key kKryoClasses = "topology.kryo.register";
  ValueList classes = common.json_conf.get(kKryoClasses, ValueList()).asList();
  classes.insert(classes.end(), classesForKryo.begin(), classesForKryo.end());
  wire::Component component;
  component.wiring.parallelism = common.parallelism_hint;
  component.wiring.conf = toJson(Config(common.json_conf).put(kKryoClasses, classes).entries());
  return component;
}

wire::Source sourceOf(std::string_view component, std::string_view stream) {
  wire::Source source;
  source.component = component;
  source.stream = stream;
  return source;
}

}  // namespace teacup::storm
