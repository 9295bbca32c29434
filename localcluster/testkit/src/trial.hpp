#pragma once

#include <teacup/cluster/replay.hpp>
#include <teacup/testkit/explore.hpp>

namespace teacup::testkit {

/// Records how one run of a test went.
struct TrialResult {
  /// This repeats the run.
  Replay replay;
  /// It is empty if the run passed.
  std::string failure = {};
  /// Names the type of what was thrown.
  std::string kind = {};
  std::vector<TraceEvent> trace = {};
  std::vector<std::string> notes = {};

  bool failed() const { return !failure.empty(); }
  const Schedule& schedule() const { return *replay.simulation.replay; }
};

/// Runs the test once. A `plan` from a file must be of the same topologies.
TrialResult runTrial(const Test& test, const Replay& plan, bool withTrace);

/// Returns a plain simulation's tuning, with the clock and the checks of `tuning`.
inline EngineTuning withSingleTuples(const EngineTuning& tuning) {
  return {.busyTime = tuning.busyTime, .checksIdle = tuning.checksIdle, .unevenShuffles = tuning.unevenShuffles};
}

/// The strategy and the tuning follow from the seed, so that the seed alone repeats a run.
Simulation simulationFor(std::uint64_t seed, const ExploreOptions& options);

/// Returns the smallest run that it can find that fails in the same way.
TrialResult shrink(const Test& test, TrialResult failing, const ExploreOptions& options);

}  // namespace teacup::testkit
