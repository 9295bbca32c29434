#pragma once

#include <teacup/errors.hpp>
#include <teacup/testkit/complete_topology.hpp>

namespace teacup::testkit {

/// One run of a test, under one schedule.
class Trial {
 public:
  virtual ~Trial() = default;

  /// A simulated cluster with this run's schedule and faults.
  virtual LocalCluster& cluster() = 0;
  /// testkit::completeTopology in that cluster, with mocked sources that can be shrunk.
  virtual CompletedTopology completeTopology(const StormTopology& topology,
                                             const CompleteOptions& options = {}) = 0;

  /// `all`, or while a failure is being shrunk, some of them.
  template <class Input>
  std::vector<Input> inputs(const std::string& name, const std::vector<Input>& all) {
    std::vector<Input> kept;
    for (const std::size_t index : keptPlaces(name, all.size())) kept.push_back(all[index]);
    return kept;
  }

 protected:
  /// The places, below `count`, of the inputs that this run has.
  virtual std::vector<std::size_t> keptPlaces(const std::string& name, std::size_t count) = 0;
};

/// It fails by throwing or, with <teacup/testkit/gmock.hpp>, by a failed EXPECT or ASSERT. It runs many times, so
/// it must make all its state anew.
using Test = std::function<void(Trial&)>;
/// Judges one run. It fails as a Test does.
using Check = std::function<void(const CompletedTopology&)>;

/// For explore() and findFailure().
struct ExploreOptions {
  /// How many it runs.
  int schedules = 1000;
  /// The schedules' seeds count up from here. Even ones are uniform, and odd ones use PCT.
  std::uint64_t seed = 0;
  /// What may go wrong in each.
  std::vector<Fault> faults = {};
  /// A schedule that takes more steps fails.
  std::uint64_t stepLimit = 100'000;
  /// Where to write a failure's replay file; by default, in the folder for temporary files.
  std::string replayFile = {};
  /// Runs this replay file, as TEACUP_REPLAY in the environment does. If it passes but no longer fits, other
  /// schedules are tried on its inputs. TEACUP_SEED runs only that seed.
  std::string replayFrom = {};
  /// Whether each seed also draws the sizes and ages of batches, the queues' sizes where the config leaves them
  /// open, and chaining. Without it, tuples go one at a time. See EngineTuning.
  bool variesEngine = true;
  /// Lets time pass while tasks work, as it does in production, so that ticks and timers fall amid the tuples.
  bool timePassesWhileBusy = false;
  /// Lets a shuffle choose any task for each tuple, in place of going round them.
  bool unevenShuffles = false;
  /// The most runs that shrinking a failure may take. Lower it if a run is slow, as one with children is.
  int shrinkRuns = 10'000;
};

/// A run that has failed.
struct Counterexample {
  /// What the test said.
  std::string message;
  /// That of the schedule that failed first.
  std::uint64_t seed = 0;
  /// With that one.
  int schedulesTried = 0;
  /// False if two runs of one schedule differed, or if the run depended on the real clock. Nothing is shrunk then.
  bool deterministic = true;
  /// The shrunk run.
  std::vector<TraceEvent> trace = {};
  /// Where the shrunk run was written, or "".
  std::string replayFile = {};
  /// All of it, for people.
  std::string report = {};
};

/// Its message is a counterexample's report.
class ExplorationFailure : public Error {
 public:
  /// From what findFailure() has returned.
  explicit ExplorationFailure(const Counterexample& found) : Error(found.report) {}
};

/// Runs a test under many schedules. Returns its first failure, with the inputs, faults and schedule shrunk.
[[nodiscard]] std::optional<Counterexample> findFailure(const Test& test, const ExploreOptions& options = {});
/// The test is completeTopology() and then `check`. Inputs are shrunk only if `check` passes without any, so work
/// its expectations out from CompletedTopology::inputs().
[[nodiscard]] std::optional<Counterexample> findFailure(const StormTopology& topology, const CompleteOptions& run,
                                                        const Check& check, ExploreOptions options = {});

/// findFailure(), which throws ExplorationFailure with the report if there is one.
void explore(const Test& test, const ExploreOptions& options = {});
/// The same for completeTopology() and then `check`.
void explore(const StormTopology& topology, const CompleteOptions& run, const Check& check,
             const ExploreOptions& options = {});

/// An assertion for any test framework.
inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(otherwise);
}

/// Runs its argument, and returns the messages of the assertions that failed in it. A framework's adapter sets it.
using AssertionCatcher = std::string (*)(const std::function<void()>&);
/// The one in force, or null.
AssertionCatcher& assertionCatcher();

}  // namespace teacup::testkit
