#pragma once

#include <teacup/graph/storm_topology.hpp>
#include <teacup/runtime/simulation.hpp>

namespace teacup {

/// These tuples stand in for what spouts would emit.
struct MockedSources {
  /// Each key names a spout and one of its streams.
  std::map<GlobalStreamId, std::vector<Values>> tuples = {};
  /// If it is set, a tuple that fails is emitted again.
  bool replayFailed = false;

  /// Returns a copy of `topology` in which those spouts emit these tuples, shared out among their tasks, and
  /// finish. A tuple's message id is its place among its spout's, from 0. Throws teacup::Error if they do not fit
  /// the topology.
  StormTopology applyTo(StormTopology topology) const;
};

/// One thing that happens to a job in a test.
struct LifeStep {
  enum class Kind {
    /// `source` emits `values`. `number` is the record's place among those that the test has for that stream.
    Record,
    /// The spout that `source` names waits for `number` milliseconds before its next record.
    Pause,
    /// From this run on, the bolt that `source` names has `number` tasks.
    Tasks,
    /// The input ends, the run completes, and the job is run again.
    NewRun,
    /// The job is stopped while its input goes on, and is started again from its last checkpoint.
    Restart,
  };

  Kind kind;
  GlobalStreamId source = {};
  std::int64_t number = 0;
  Values values = {};
  /// After this NewRun or Restart, the new version of the topology runs.
  bool upgrades = false;

  bool endsRun() const { return kind == Kind::NewRun || kind == Kind::Restart; }
  bool operator==(const LifeStep&) const = default;
};
/// A job's inputs, with all that happens between them.
using Life = std::vector<LifeStep>;

/// Holds all that it takes to repeat one simulated run.
struct Replay {
  struct Submitted {
    /// It comes from fingerprintOf(), and tells the topology from others.
    std::string fingerprint;
    /// This is the config as it was submitted, without the other layers.
    Config conf;
  };

  /// The schedule is in Simulation::replay.
  Simulation simulation = {};
  std::vector<Submitted> submissions = {};
  /// For each list of inputs that a test has named, this has the places of those that were kept.
  std::map<std::string, std::vector<std::size_t>> keptInputs = {};
  MockedSources sources = {};
  /// This is the path of the file that the replay was loaded from, if any.
  std::string origin = {};
  /// If the test has drawn a life, this has the same records as `sources`.
  std::optional<Life> life = {};
  /// This is what the test said when the run failed.
  std::string failure = {};

  /// Returns the config of that submission. Throws teacup::Error if it was of another topology.
  const Config& confOf(std::size_t submission, const StormTopology& topology) const;
};

/// Describes the components, with their parallelism, streams and inputs.
std::string fingerprintOf(const StormTopology& topology);

/// Throws teacup::Error if the file cannot be written.
void saveReplay(const Replay& replay, const std::string& path);
/// A damaged or newer file throws teacup::Error.
Replay loadReplay(const std::string& path);

}  // namespace teacup
