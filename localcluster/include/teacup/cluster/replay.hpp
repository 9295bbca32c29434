#pragma once

#include <teacup/graph/storm_topology.hpp>
#include <teacup/runtime/simulation.hpp>

namespace teacup {

/// Tuples that stand in for what spouts would emit.
struct MockedSources {
  /// By the spout and the stream that they stand in for.
  std::map<GlobalStreamId, std::vector<Values>> tuples = {};
  /// Whether a tuple that fails is emitted again.
  bool replayFailed = false;

  /// A copy of `topology` in which those spouts emit these tuples, shared out among their tasks, and finish. A
  /// tuple's message id is its place among its spout's, from 0. Throws teacup::Error if they do not fit the
  /// topology.
  StormTopology applyTo(StormTopology topology) const;
};

/// All that it takes to repeat one simulated run.
struct Replay {
  /// One submission, with what tells its topology from others.
  struct Submitted {
    /// From fingerprintOf().
    std::string fingerprint;
    /// As it was passed to submit.
    Config conf;
  };

  /// With the schedule in Simulation::replay.
  Simulation simulation = {};
  /// In their order.
  std::vector<Submitted> submissions = {};
  /// For each list of inputs that a test has named, the places of those that were kept.
  std::map<std::string, std::vector<std::size_t>> keptInputs = {};
  /// What stood in for the spouts.
  MockedSources sources = {};
  /// The file that it came from.
  std::string origin = {};

  /// The config of that submission. Throws teacup::Error if it was of another topology.
  const Config& confOf(std::size_t submission, const StormTopology& topology) const;
};

/// The components with their parallelism, streams and inputs, as text.
std::string fingerprintOf(const StormTopology& topology);

/// Throws teacup::Error if the file cannot be written.
void saveReplay(const Replay& replay, const std::string& path);
/// A damaged or newer file throws teacup::Error.
Replay loadReplay(const std::string& path);

}  // namespace teacup
