// Every component becomes the bridge's spout or bolt, and every tuple one field of bytes, for receivers that the
// host has chosen.
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "bridge/wiring.hpp"
#include "client/routes.hpp"

namespace teacup::storm {
namespace {

wire::JavaClass bridgeClass(std::string_view name) {
  wire::JavaClass java;
  java.name = text::cat("teacup.storm.", name);
  return java;
}

wire::Component bridgeComponent(const ComponentCommon& common, std::string_view javaClass) {
  wire::Component component = bareComponent(common, {bridgeClass("Packet").name, bridgeClass("Letter").name});
  component.code.__set_java(bridgeClass(javaClass));
  return component;
}

void subscribe(wire::Component& bolt, std::string_view component, std::string_view stream) {
  bolt.wiring.inputs[sourceOf(component, stream)].__set_custom(bridgeClass("Chosen"));
}

/// It has an executor for each worker, and tasks to spare for a rebalance to more.
wire::Component postboxFor(const Config& whole) {
  ComponentCommon common;
  common.parallelism_hint = static_cast<int>(keys::setting(whole, keys::kWorkers).asLong());
  const int tasks = std::max(16, 4 * common.parallelism_hint);
  common.json_conf.put(keys::kTasks, tasks).put(keys::kMaxTaskParallelism, tasks);
  return bridgeComponent(common, "Postbox");
}

/// Storm has one message timeout for all spouts, so it gets the longest, and the host keeps the shorter ones.
void replaceTimeout(const StormTopology& topology, const Config& whole, Config& changes) {
  Duration longest{};
  for (const auto& entry : topology.spouts)
    longest = std::max(longest, messageTimeoutIn(Config(whole).putAll(entry.second.common.json_conf)));
  if (longest <= messageTimeoutIn(whole)) return;
  if (longest == Duration::max()) {
    changes.put(keys::kEnableTimeouts, false);
  } else {
    changes.put(keys::kMessageTimeout, longest / std::chrono::seconds(1));
  }
}

}  // namespace

std::span<const unsigned char> bridgeJar() {
#ifdef TEACUP_HAS_BRIDGE
  static constexpr unsigned char kBytes[] = {
  // NOLINT(modernize-avoid-c-arrays)
#include <bridge_jar.inc>
  };
  return kBytes;
#else
  return {};
#endif
}

Translation translateForBridge(const StormTopology& topology, Config conf, const Config& cluster) {
  const Config whole = Config(cluster).putAll(conf);
  Config changes;
  for (const std::string_view waiter : {"spout", "bolt", "backpressure"})
    changes.put(text::cat("topology.", waiter, ".wait.strategy"), bridgeClass("Waiting").name);
  // Storm never flushes a part of such a batch that has come from another worker, so a checkpoint could stay in it.
  changes.put("topology.producer.batch.size", 1);
  replaceTimeout(topology, whole, changes);
  ValueMap replaced;
  for (const auto& entry : changes) replaced[entry.first] = whole.get(entry.first);

  wire::Graph graph;
  wire::Component postbox = postboxFor(whole);
  const auto signals = signalSenders(topology);
  for (const std::string& id : topology.componentIds()) {
    const bool isBolt = topology.bolts.contains(id);
    ComponentCommon common = topology.find(id)->common;
    common.json_conf.putAll(changes);  // A spout may name a wait strategy of its own.
    wire::Component& component = (isBolt ? graph.bolts : graph.spouts)[id] =
        bridgeComponent(common, isBolt ? "Bolt" : "Spout");
    for (const auto& stream : common.streams) component.wiring.outputs[stream.first].fields = {"payload"};
    component.wiring.outputs[std::string(kSignalStream)].fields = {"payload"};
    component.wiring.outputs[std::string(kLetterStream)].fields = {"tree", "time", "letter"};
    postbox.wiring.inputs[sourceOf(id, kLetterStream)].__set_custom(bridgeClass("Doors"));
    if (!isBolt) continue;
    for (const auto& input : common.inputs) {
      if (input.first.streamId != kSystemComponent)
        subscribe(component, input.first.componentId, input.first.streamId);
    }
    for (const std::string& sender : signals.at(id)) subscribe(component, sender, kSignalStream);
    // That gives the coordinators a way to it, so that their letters need not go to every worker.
    for (const auto& spout : topology.spouts) {
      if (isSystemId(spout.first)) subscribe(component, spout.first, kSignalStream);
    }
  }
  graph.bolts[std::string(kPostbox)] = postbox;
  return {graph, std::move(conf.putAll(changes).put(kReplacedSettings, replaced))};
}

}  // namespace teacup::storm
