#include <iostream>

#include "counterexample.hpp"
#include "replaying.hpp"
#include "sources.hpp"

namespace teacup::testkit {

namespace {

/// A test that is completeTopology() and then a check.
struct TopologyTest {
  TopologyTest(const StormTopology& topology, const CompleteOptions& run, const Check& check, ExploreOptions given)
      : inputs(std::make_shared<const InputSource>(topology, run)), options(std::move(given)) {
    options.faults.insert(options.faults.end(), run.faults.begin(), run.faults.end());
    options.seed += run.seed;
    test = [&topology, &run, &check, source = inputs](Trial& trial) {
      check(source->isGenerated() ? RecordingTrial::of(trial).completeWithInputs(topology, run, source)
                                  : trial.completeTopology(topology, run));
    };
  }

  std::shared_ptr<const InputSource> inputs;
  ExploreOptions options;
  Test test;
};

Coverage exploreAndReport(const Test& test, const ExploreOptions& options, std::vector<std::string> inputs) {
  Reach reach;
  if (const auto found = searchSchedules(test, options, reach)) throw ExplorationFailure(*found);
  Coverage coverage = reach.coverage();
  coverage.inputs = std::move(inputs);
  coverage.compared = {"what the test itself checks"};
  if (options.printsCoverage) std::cout << "teacup: " << coverage.report() << '\n';
  return coverage;
}

}  // namespace

std::optional<Counterexample> searchSchedules(const Test& test, const ExploreOptions& options, Reach& reach) {
  if (options.schedules < 1) throw Error("explore needs at least 1 schedule");
  if (const std::string file = fileToReplay(options); !file.empty()) return replayFile(test, file, options, reach);
  const std::optional<std::uint64_t> onlySeed = seedFromEnvironment();
  const int schedules = onlySeed ? 1 : options.schedules;
  for (int tried = 1; tried <= schedules; ++tried) {
    const std::uint64_t seed = onlySeed.value_or(options.seed + static_cast<std::uint64_t>(tried) - 1);
    const Replay plan{simulationFor(seed, options)};
    // A failure, and now and then a pass, is run again to see that it repeats.
    const bool checksRepeat = std::has_single_bit(static_cast<unsigned>(tried));
    TrialResult first = runTrial(test, plan, checksRepeat, &reach);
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

std::optional<Counterexample> findFailure(const Test& test, const ExploreOptions& options) {
  Reach reach;
  return searchSchedules(test, options, reach);
}

std::optional<Counterexample> findFailure(const StormTopology& topology, const CompleteOptions& run,
                                          const Check& check, ExploreOptions options) {
  const TopologyTest made(topology, run, check, std::move(options));
  return findFailure(made.test, made.options);
}

Coverage explore(const Test& test, const ExploreOptions& options) { return exploreAndReport(test, options, {}); }

Coverage explore(const StormTopology& topology, const CompleteOptions& run, const Check& check,
                 const ExploreOptions& options) {
  const TopologyTest made(topology, run, check, options);
  return exploreAndReport(made.test, made.options, made.inputs->describe());
}

}  // namespace teacup::testkit
