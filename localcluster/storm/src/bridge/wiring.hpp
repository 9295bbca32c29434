#pragma once

#include <teacup/config/config.hpp>
#include <teacup/graph/storm_topology.hpp>

#include <set>

// What the submitter adds to a topology for the bridge, and the hosts rely on.
namespace teacup::storm {

/// This stream says how far a task's output has come. Its signals stay in order with the task's tuples.
inline constexpr std::string_view kSignalStream = "$signal";
/// This stream carries messages to tasks in other workers.
inline constexpr std::string_view kMessageStream = "$letter";
/// This bolt subscribes to those messages. Its name sorts last, so that it moves no task's id.
inline constexpr std::string_view kRelayBolt = "~letters";
/// This key holds the original values of the settings that the submitter has changed for Storm's sake.
inline constexpr std::string_view kReplacedSettings = "teacup.storm.replaced";

/// Returns, for each bolt, the components whose signals it gets. These are its sources, except those that close a
/// cycle. If that leaves none, they are the spouts.
std::map<std::string, std::set<std::string>> signalSenders(const StormTopology& topology);

/// Returns how long a spout's trees may take, or Duration::max() if they never time out.
Duration messageTimeoutIn(const Config& conf);

}  // namespace teacup::storm
