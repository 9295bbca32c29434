#pragma once

#include <teacup/cluster/options.hpp>
#include <teacup/errors.hpp>

#include "graph/layout.hpp"
#include "tracing/log.hpp"

// A submission meets these checks before anything runs. They change nothing.
namespace teacup {

/// Returns the config with all of its layers merged. It logs a warning for each doubtful key.
Config validateSubmission(const std::string& name, const ConfigLayers& layers, const Config& submitted,
                          const StormTopology& topology);
/// Unless the config says how many ackers there are, gives a pool of many threads more than one for each worker.
void addAckersForThreads(Config& conf);

/// Returns those of `faults` that are meant for this topology. Throws if one names a component that it lacks.
std::vector<Fault> faultsFor(const std::string& name, const StormTopology& topology,
                             const std::vector<Fault>& faults);

UpgradeOptions upgradeOptionsOf(const Config& conf);
/// Throws InvalidTopologyException unless the two have the same components, streams, groupings and tasks.
void requireSameGraph(const TopologyLayout& running, const TopologyLayout& upgrade);
void checkRebalance(const TopologyLayout& layout, const RebalanceOptions& options);
/// Returns the layout with the options' numbers of tasks. Throws InvalidTopologyException if it would not be valid.
std::shared_ptr<const TopologyLayout> withTasksOf(const RebalanceOptions& options, const TopologyLayout& layout);
/// Throws if the topology would pass a limit with these numbers of executors in place of the layout's.
void checkExecutorLimits(const TopologyLayout& layout, const std::map<std::string, int>& counts);
/// Returns how long a drain may take.
Duration drainLimit(std::optional<int> waitSeconds, const Config& conf);

}  // namespace teacup
