#pragma once

#include <teacup/storm.hpp>

#include <nimbus_types.h>

namespace teacup::storm {

/// A topology as Nimbus is given it.
struct Translation {
  wire::Graph graph;
  Config conf;
};

/// Turns every component into the bridge's spout or bolt, and every tuple into one field of bytes, for receivers
/// that the host has chosen.
///
/// The topology must have no obstacles. What is added to `conf` is added to the settings of `cluster`, which is
/// Nimbus's own config. It throws if the topology cannot run on that many machines.
Translation translate(const StormTopology& topology, Config conf, const Config& cluster, std::size_t machines);

}  // namespace teacup::storm
