#include "replaying.hpp"

#include <array>
#include <iostream>

#include "counterexample.hpp"
#include "sources.hpp"

namespace teacup::testkit {
namespace {

/// Returns the file's run under another schedule.
Replay withOtherSchedule(Replay plan, std::uint64_t attempt) {
  // A file does not say how likely its faults were, so the search tries them often and rarely.
  constexpr std::array kProbabilities = {0.3, 0.1, 0.03};
  const Simulation recorded = plan.simulation;
  const bool hadFaults = !recorded.replay->strikes.empty() || !recorded.replay->namedStrikes.empty();
  plan.simulation = simulationFor(recorded.seed + attempt, {.stepLimit = recorded.stepLimit});
  plan.simulation.tuning = recorded.tuning;
  if (hadFaults) plan.simulation.faults = recorded.faults;
  for (Fault& fault : plan.simulation.faults) fault.probability = kProbabilities[attempt % kProbabilities.size()];
  return plan;
}

}  // namespace

std::string fileToReplay(const ExploreOptions& options) {
  return options.replayFrom.empty() ? environmentVariable("TEACUP_REPLAY") : options.replayFrom;
}

std::optional<Counterexample> replayFile(const Test& test, const std::string& file, const ExploreOptions& options,
                                         Reach& reach) {
  const Replay plan = loadReplay(file);
  TrialResult run = runTrial(test, plan, true, &reach);
  if (run.failed()) return replayedFailure(std::move(run), file);
  const Schedule& recorded = *plan.simulation.replay;
  const bool fits = recorded.isFollowedByName && run.schedule().tellsTheSameAs(recorded);

  // Steps that all fit do not show that the bug is gone: another order of the same inputs may now bring it out.
  const char* doubt =
      fits ? "the failure may only have moved to another schedule" : "it may no longer fit the code or the engine";
  const std::string searched = text::cat("The schedule in ", file, " passes, but ", doubt,
                                         ", so the kit has searched from the file's inputs and faults.");
  for (int tried = 1; tried <= options.schedules; ++tried) {
    const Replay other = withOtherSchedule(plan, static_cast<std::uint64_t>(tried) - 1);
    if (!runTrial(test, other, false, &reach).failed()) continue;
    run = runTrial(test, other, true);
    if (!run.failed()) return notDeterministic(other.simulation.seed, tried, "in their verdicts");
    ExploreOptions shrinking = options;
    shrinking.faults = other.simulation.faults;
    Counterexample found = shrunkFailure(test, std::move(run), tried, shrinking);
    found.report = text::cat(searched, "\n", found.report);
    return found;
  }
  std::cerr << "teacup: " << searched << " All " << options.schedules << " schedules pass.\n";
  return std::nullopt;
}

}  // namespace teacup::testkit
