#pragma once

#include "client/translation.hpp"

// The two ways in which a topology can run on Storm.
namespace teacup::storm {

/// The classes of the bridge's Java side. Empty in a build without a JDK.
std::span<const unsigned char> bridgeJar();

Translation translateForBridge(const StormTopology& topology, Config conf, const Config& cluster);

Translation translateForMultilang(const StormTopology& topology, Config conf, const Config& cluster);
/// What the topology has that only the bridge can run.
std::vector<std::string> beyondMultilang(const StormTopology& topology, const Config& conf);

// For both.
/// It has no code and no streams yet. Storm adds a component's classes for Kryo to those of the topology or the
/// cluster.
wire::Component bareComponent(const ComponentCommon& common, const ValueList& classesForKryo);
wire::Source sourceOf(std::string_view component, std::string_view stream);

}  // namespace teacup::storm
