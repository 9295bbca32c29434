#include <iostream>

#include "comparison.hpp"
#include "replaying.hpp"
#include "sources.hpp"

namespace teacup::testkit {
namespace {

/// Each fault strikes about `strikes` times in a run with that many transfers.
std::vector<Fault> faultsAnywhere(std::uint64_t transfers, double strikes) {
  const double probability = strikes / static_cast<double>(transfers + 8);
  return {Fault::crash("", probability, 2), Fault::drop("", "", probability, 2),
          Fault::duplicate("", "", probability, 2), Fault::killWorker("", probability / 2)};
}

bool isFault(const TraceEvent& event) {
  using enum TraceEvent::Kind;
  return event.kind == Drop || event.kind == Delay || event.kind == Duplicate || event.kind == Death;
}

/// Searches the schedules without faults first, so that a report can say whether it takes a fault.
std::optional<Counterexample> searchLives(Comparison& comparison, const CompleteOptions& run,
                                          const ConsistencyOptions& options, Reach& reach) {
  ExploreOptions search{.schedules = options.underFaults ? options.schedules / 2 : options.schedules,
                        .seed = run.seed,
                        .stepLimit = options.stepLimit,
                        .replayFile = options.replayFile,
                        .replayFrom = options.replayFrom,
                        .timePassesWhileBusy = comparison.allowsBusyTime(),
                        .unevenShuffles = true,
                        .shrinkRuns = options.shrinkRuns};
  const Test test = [&comparison](Trial& trial) { comparison.compare(trial); };
  std::optional<Counterexample> found = searchSchedules(test, search, reach);
  if (found || !options.underFaults || !fileToReplay(search).empty()) return found;

  // Frequent faults meet each other, and rare ones are not used up before the end of a run.
  const int withFaults = options.schedules - search.schedules;
  for (const double strikes : {1.0, 0.25}) {
    search.seed += static_cast<std::uint64_t>(search.schedules);
    search.schedules = std::max(1, withFaults / 2);
    search.faults = run.faults.empty() ? faultsAnywhere(comparison.typicalTransfers(), strikes) : run.faults;
    found = searchSchedules(test, search, reach);
    if (found) break;
  }
  if (found && found->deterministic && std::ranges::any_of(found->trace, isFault)) {
    found->report = "Without faults, every schedule agrees with a plain run. With them, " + found->report +
                    "\nIf that is allowed, choose a looser comparison, or turn underFaults off.";
  }
  return found;
}

struct Verdict {
  std::optional<Counterexample> failure;
  Coverage coverage;
};

Verdict judgeLives(const StormTopology* oldVersion, const StormTopology& topology, const CompleteOptions& run,
                   const ConsistencyOptions& options) {
  if (options.schedules < 2) throw Error("a check of consistency needs at least 2 schedules");
  if (run.realThreads) throw Error("a check of consistency needs the simulator, but realThreads is set");
  Comparison comparison(oldVersion, topology, run, options);
  Reach reach;
  Verdict verdict{searchLives(comparison, run, options, reach), {}};
  verdict.coverage = reach.coverage();
  comparison.describeIn(verdict.coverage);
  if (!verdict.failure && verdict.coverage.compared.empty()) {
    throw Error("all outputs depend on stateful bolts that the old version lacks, so there is nothing to compare");
  }
  return verdict;
}

Coverage requirePass(Verdict verdict, const ConsistencyOptions& options) {
  if (verdict.failure) throw ExplorationFailure(*verdict.failure);
  if (options.printsCoverage) std::cout << "teacup: " << verdict.coverage.report() << '\n';
  return std::move(verdict.coverage);
}

}  // namespace

const std::vector<Values>& RunInputs::of(const std::string& spout, std::string_view stream) const {
  const auto found = tuples_.find({spout, std::string(stream)});
  if (found == tuples_.end()) {
    throw Error(text::cat("stream ", text::quote(stream), " of ", text::quote(spout), " was not mocked"));
  }
  return found->second;
}

std::optional<Counterexample> findInconsistency(const StormTopology& topology, const CompleteOptions& run,
                                                const ConsistencyOptions& options) {
  return judgeLives(nullptr, topology, run, options).failure;
}

Coverage checkConsistency(const StormTopology& topology, const CompleteOptions& run,
                          const ConsistencyOptions& options) {
  return requirePass(judgeLives(nullptr, topology, run, options), options);
}

Coverage checkUpgrade(const StormTopology& old, const StormTopology& next, const CompleteOptions& run,
                      const ConsistencyOptions& options) {
  return requirePass(judgeLives(&old, next, run, options), options);
}

}  // namespace teacup::testkit
