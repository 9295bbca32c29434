#pragma once

#include <teacup/config/config.hpp>
#include <teacup/graph/storm_topology.hpp>

#include <set>

// What the submitter adds to a topology for the bridge, and the hosts rely on.
namespace teacup::storm {

/// Beside a task's tuples, and in their order: how far its output has come.
inline constexpr std::string_view kSignalStream = "$signal";
/// Messages to tasks in other workers, and their subscriber, whose name sorts last so that it moves no task's id.
inline constexpr std::string_view kLetterStream = "$letter", kPostbox = "~letters";
/// A map of the settings that the submitter has changed for Storm's sake, as they were.
inline constexpr std::string_view kReplacedSettings = "teacup.storm.replaced";

/// For each bolt, the components whose signals it gets: its sources, but for those that close a cycle; or the
/// spouts, if that leaves none.
std::map<std::string, std::set<std::string>> signalSenders(const StormTopology& topology);

/// How long a spout's trees may take. Duration::max() if they never time out.
Duration messageTimeoutIn(const Config& conf);

}  // namespace teacup::storm
