#pragma once

#include <teacup/errors.hpp>
#include <teacup/testkit/complete_topology.hpp>
#include <teacup/testkit/coverage.hpp>

namespace teacup::testkit {

/// A trial is one run of a test, under one schedule.
class Trial {
 public:
  virtual ~Trial() = default;

  /// Returns a simulated cluster with this run's schedule and faults.
  virtual LocalCluster& cluster() = 0;
  /// Calls testkit::completeTopology in that cluster, with mocked sources that can be shrunk.
  virtual CompletedTopology completeTopology(const StormTopology& topology,
                                             const CompleteOptions& options = {}) = 0;

  /// Returns `all`, or while a failure is being shrunk, some of them.
  template <class Input>
  std::vector<Input> inputs(const std::string& name, const std::vector<Input>& all) {
    std::vector<Input> kept;
    for (const std::size_t index : keptPlaces(name, all.size())) kept.push_back(all[index]);
    return kept;
  }

 protected:
  /// Returns the places, below `count`, of the inputs that this run has.
  virtual std::vector<std::size_t> keptPlaces(const std::string& name, std::size_t count) = 0;
};

/// A test fails by throwing or, with <teacup/testkit/gmock.hpp>, by a failed EXPECT or ASSERT. It runs many times,
/// so it must make all its state anew.
using Test = std::function<void(Trial&)>;
/// Judges one run. It fails as a Test does.
using Check = std::function<void(const CompletedTopology&)>;

struct ExploreOptions {
  int schedules = 1000;
  /// The schedules' seeds count up from here. Even ones are uniform, and odd ones use PCT.
  std::uint64_t seed = 0;
  /// These faults may strike in each schedule.
  std::vector<Fault> faults = {};
  /// A schedule that takes more steps fails.
  std::uint64_t stepLimit = 100'000;
  /// A failure's replay file is written here. By default it goes to the folder for temporary files.
  std::string replayFile = {};
  /// Runs this replay file, as TEACUP_REPLAY in the environment does. If the file's schedule passes, other
  /// schedules are tried on its inputs. TEACUP_SEED runs only that seed.
  std::string replayFrom = {};
  /// If it is set, each seed also draws the sizes and ages of batches, the queues' sizes where the config leaves
  /// them open, and chaining. Without it, tuples go one at a time. See EngineTuning.
  bool variesEngine = true;
  /// Lets time pass while tasks work, as it does in production, so that ticks and timers fall amid the tuples.
  bool timePassesWhileBusy = false;
  /// Lets a shuffle choose any task for each tuple, in place of going round them.
  bool unevenShuffles = false;
  /// Shrinking a failure may take this many runs. Lower it if a run is slow, as one with children is.
  int shrinkRuns = 10'000;
  /// If it is set, explore() prints what a pass has covered on standard output.
  bool printsCoverage = true;
};

struct Counterexample {
  /// This is what the test said when it failed.
  std::string message;
  /// This is the seed of the schedule that failed first.
  std::uint64_t seed = 0;
  /// The count includes the schedule that failed.
  int schedulesTried = 0;
  /// It is false if two runs of one schedule differed, or if the run depended on the real clock. Nothing is shrunk
  /// then.
  bool deterministic = true;
  /// These are the events of the shrunk run, without those of the runtime's own tuples.
  std::vector<TraceEvent> trace = {};
  /// The shrunk run was written to this file. It is empty if no file was written.
  std::string replayFile = {};
  /// Tells all of the above, for people to read.
  std::string report = {};
};

/// Its message is a counterexample's report.
class ExplorationFailure : public Error {
 public:
  explicit ExplorationFailure(const Counterexample& found) : Error(found.report) {}
};

/// Runs a test under many schedules. Returns its first failure, with the inputs, faults and schedule shrunk.
[[nodiscard]] std::optional<Counterexample> findFailure(const Test& test, const ExploreOptions& options = {});
/// The test is completeTopology() and then `check`. Inputs are shrunk only if `check` passes without any, so work
/// its expectations out from CompletedTopology::inputs().
[[nodiscard]] std::optional<Counterexample> findFailure(const StormTopology& topology, const CompleteOptions& run,
                                                        const Check& check, ExploreOptions options = {});

/// Calls findFailure(), and throws ExplorationFailure with the report if there is one. Otherwise it returns
/// what the schedules have covered.
Coverage explore(const Test& test, const ExploreOptions& options = {});
/// Explores a test that is completeTopology() and then `check`.
Coverage explore(const StormTopology& topology, const CompleteOptions& run, const Check& check,
                 const ExploreOptions& options = {});

/// This assertion works under any test framework.
inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(otherwise);
}

/// Runs its argument, and returns the messages of the assertions that failed in it. A framework's adapter sets it.
using AssertionCatcher = std::string (*)(const std::function<void()>&);
/// Returns the catcher that is in force, which may be null.
AssertionCatcher& assertionCatcher();

}  // namespace teacup::testkit
