#pragma once

#include <teacup/cluster/options.hpp>
#include <teacup/errors.hpp>

#include "graph/layout.hpp"
#include "tracing/log.hpp"

// The checks that a submission meets before anything runs. They change nothing.
namespace teacup {

/// Merges the config's layers and validates. Logs a warning for each doubtful key.
Config admit(const std::string& name, const ConfigLayers& layers, const Config& submitted,
             const StormTopology& topology);

/// Those of `faults` that are meant for this topology. Throws if one names a component that it lacks.
std::vector<Fault> faultsFor(const std::string& name, const StormTopology& topology,
                             const std::vector<Fault>& faults);

UpgradeOptions upgradeOptionsOf(const Config& conf);
/// Throws InvalidTopologyException unless the two have the same components, streams, groupings and tasks.
void requireSameGraph(const TopologyLayout& running, const TopologyLayout& upgrade);
void checkRebalance(const TopologyLayout& layout, const RebalanceOptions& options);
/// For these numbers of executors, by component, in place of the layout's.
void checkExecutorLimits(const TopologyLayout& layout, const std::map<std::string, int>& counts);
/// How long to drain.
Duration drainLimit(std::optional<int> waitSeconds, const Config& conf);

}  // namespace teacup
