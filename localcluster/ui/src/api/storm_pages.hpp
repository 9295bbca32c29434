#pragma once

#include "model/activity.hpp"

/// These functions build the answers of Storm UI's REST interface, with its fields' names and types.
namespace teacup::ui::storm_pages {

/// Describes one topology at one moment. It owns nothing that it refers to.
struct Snapshot {
  const TopologyInfo& info;
  const StormTopology& topology;
  const Activities& activities;
  TimePoint now;
};

Value cluster(const ClusterInfo& info);
Value supervisors(const ClusterInfo& info);
Value topologies(const ClusterInfo& info);
Value topology(const Snapshot& snapshot, bool withSystem);
Value component(const Snapshot& snapshot, const std::string& id);

}  // namespace teacup::ui::storm_pages
