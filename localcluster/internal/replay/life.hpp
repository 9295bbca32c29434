#pragma once

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/cluster/replay.hpp>

namespace teacup {

/// Returns `sources` with the life's records in place of its tuples.
MockedSources recordsOf(const Life& life, MockedSources sources);
/// Returns how the life reads in a report, as in `["a"] ["b"], a pause of 1100 ms in "in", ["a"]`.
std::string describe(const Life& life);

/// Takes a job through a life in a simulated cluster.
struct LifePlayer {
  /// Plays each run but the last, and returns the topology for the last. A change of tasks that the stored state
  /// does not allow is left out.
  StormTopology playUpToLastRun(LocalCluster& cluster, const Life& life);

  std::string name;
  Config conf;
  /// This names the spouts that are replaced, even those for which the life has no record.
  MockedSources sources;
  /// Both versions must have the same state provider, which outlives their runs.
  StormTopology topology;
  /// If this is set, it runs until the step that upgrades.
  std::optional<StormTopology> oldVersion = {};
  std::function<void(bool isOldVersion)> beforeEachRun = [](bool /*isOldVersion*/) {};
  /// After a play, this has the reason for each change of tasks that was left out.
  std::vector<std::string> refusals = {};
};

}  // namespace teacup
