#pragma once

#include <teacup/storm.hpp>

// Anyone who may look at a topology can read its config, so not every setting goes with it.
namespace teacup::storm {

/// Merges the layers, without the file's settings for Storm's daemons and clients, and without this client's TLS
/// settings. It has the topology's login to ZooKeeper, which a cluster may demand.
Config configToSubmit(const ConfigLayers& layers, const Config& builder, const Config& submitted);

/// Removes this client's TLS settings from the topology's config and from each component's.
StormTopology withoutClientSettings(StormTopology topology);

}  // namespace teacup::storm
