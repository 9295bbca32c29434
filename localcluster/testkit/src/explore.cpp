#include "counterexample.hpp"
#include "replaying.hpp"
#include "sources.hpp"

namespace teacup::testkit {

std::optional<Counterexample> findFailure(const Test& test, const ExploreOptions& options) {
  if (options.schedules < 1) throw Error("explore needs at least 1 schedule");
  if (const std::string file = fileToReplay(options); !file.empty()) return replayFile(test, file, options);
  const std::optional<std::uint64_t> onlySeed = seedFromEnvironment();
  const int schedules = onlySeed ? 1 : options.schedules;
  for (int tried = 1; tried <= schedules; ++tried) {
    const std::uint64_t seed = onlySeed.value_or(options.seed + static_cast<std::uint64_t>(tried) - 1);
    const Replay plan{simulationFor(seed, options)};
    // A failure, and now and then a pass, is run again to see that it repeats.
    const bool checksRepeat = std::has_single_bit(static_cast<unsigned>(tried));
    TrialResult first = runTrial(test, plan, checksRepeat);
    if (first.failed() && !first.schedule().repeats) return unrepeatableFailure(std::move(first), tried);
    if (!first.failed() && (!checksRepeat || !first.schedule().repeats)) continue;
    TrialResult second = runTrial(test, plan, true);
    std::string how = divergence(checksRepeat ? first : runTrial(test, plan, true), second);
    if (how.empty() && first.failed() != second.failed()) how = "in their verdicts; one said: " + first.failure;
    if (!how.empty()) return notDeterministic(seed, tried, how);
    if (second.failed()) return shrunkFailure(test, std::move(second), tried, options);
  }
  return std::nullopt;
}

std::optional<Counterexample> findFailure(const StormTopology& topology, const CompleteOptions& run,
                                          const Check& check, ExploreOptions options) {
  sourcesOf(run).applyTo(topology);  // A mistake in the sources is the test's, and no finding.
  options.faults.insert(options.faults.end(), run.faults.begin(), run.faults.end());
  options.seed += run.seed;
  return findFailure([&](Trial& trial) { check(trial.completeTopology(topology, run)); }, options);
}

void explore(const Test& test, const ExploreOptions& options) {
  if (const auto found = findFailure(test, options)) throw ExplorationFailure(*found);
}

void explore(const StormTopology& topology, const CompleteOptions& run, const Check& check,
             const ExploreOptions& options) {
  if (const auto found = findFailure(topology, run, check, options)) throw ExplorationFailure(*found);
}

}  // namespace teacup::testkit
