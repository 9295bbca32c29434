#include <unistd.h>

#include <filesystem>

#include "sources.hpp"
#include "trial.hpp"

namespace teacup::testkit {
namespace {

/// A line on how the engine differed from a plain simulation's, or "".
std::string describeTuning(const EngineTuning& tuning) {
  std::vector<std::string> parts;
  if (tuning.batchTuples > 1) parts.push_back(text::cat("batches of up to ", tuning.batchTuples, " tuples"));
  if (tuning.runCalls > 1) parts.push_back(text::cat("runs of up to ", tuning.runCalls, " calls"));
  if (tuning.turnRuns > 1) parts.push_back(text::cat("turns of ", tuning.turnRuns, " runs"));
  if (tuning.queueTuples) parts.push_back(text::cat("a default queue size of ", *tuning.queueTuples));
  if (tuning.queueKib) parts.push_back(text::cat("a default of ", *tuning.queueKib, " KiB for a queue"));
  if (tuning.chaining) parts.emplace_back("chaining");
  if (tuning.busyTime != Duration::zero()) parts.emplace_back("time passing while tasks work");
  return parts.empty() ? "" : text::cat("engine: ", text::join(parts, ", "), "\n");
}

std::string describeRun(const TrialResult& run) {
  constexpr std::size_t kEventsShown = 100;
  std::string report;
  for (const auto& [source, tuples] : run.replay.sources.tuples) {
    report += text::cat("input of ", text::quote(source.componentId), ":");
    for (const Values& tuple : tuples) report += " " + tuple.toString(80);
    report = text::shorten(report, 2000) + "\n";
  }
  report += describeTuning(run.replay.simulation.tuning);
  report += text::cat("trace of ", text::count(run.trace.size(), "event"),
                      run.trace.size() > kEventsShown ? ", the last of them:\n" : ":\n");
  for (std::size_t i = run.trace.size() - std::min(kEventsShown, run.trace.size()); i < run.trace.size(); ++i) {
    report += text::cat("  ", i + 1, ". [", run.trace[i].time.time_since_epoch() / std::chrono::milliseconds(1),
                        " ms] ", run.trace[i].text, "\n");
  }
  for (const std::string& note : run.notes) report += text::cat("note: ", note, "\n");
  return report;
}

/// How two runs of one schedule differ, or "".
std::string divergence(const TrialResult& first, const TrialResult& second) {
  const auto [one, other] =
      std::mismatch(first.trace.begin(), first.trace.end(), second.trace.begin(), second.trace.end());
  if (one != first.trace.end() || other != second.trace.end()) {
    return text::cat("at event ", one - first.trace.begin() + 1,
                     ",\n  once: ", one == first.trace.end() ? "the run ends" : one->text,
                     "\n  then: ", other == second.trace.end() ? "the run ends" : other->text);
  }
  return first.failed() == second.failed() ? "" : "in their verdicts; one said: " + first.failure + second.failure;
}

Counterexample notDeterministic(std::uint64_t seed, int tried, const std::string& how) {
  const std::string message =
      text::cat("a component or the test is not deterministic: two runs of seed ", seed, " differ ", how,
                "\nUse teacup::now and TopologyContext::random, and keep no state between runs.");
  return {.message = message, .seed = seed, .schedulesTried = tried, .deterministic = false, .report = message};
}

Counterexample shrunkFailure(const Test& test, TrialResult failing, int tried, const ExploreOptions& options) {
  const std::uint64_t seed = failing.replay.simulation.seed;
  TrialResult small = shrink(test, std::move(failing), options);
  std::string file = options.replayFile;
  if (file.empty()) {
    const std::size_t tag = std::hash<std::string>()(describeRun(small) + small.failure) % 1'000'000;
    file = std::filesystem::temp_directory_path() / text::cat("teacup-", ::getuid(), "-", tag, ".replay.json");
  }
  std::string howToRepeat = text::cat("replay with TEACUP_SEED=", seed);
  try {
    saveReplay(small.replay, file);
    howToRepeat += ", or the shrunk run with TEACUP_REPLAY=" + file;
  } catch (const Error& error) {
    howToRepeat += text::cat(" (", error.what(), ")");
    file.clear();
  }
  std::string report =
      text::cat("schedule ", tried, " fails: ", small.failure, "\n", describeRun(small), howToRepeat);
  return {small.failure, seed, tried, true, std::move(small.trace), file, std::move(report)};
}

std::optional<Counterexample> replayOnce(const Test& test, const std::string& file) {
  const Replay plan = loadReplay(file);
  TrialResult run = runTrial(test, plan, true);
  if (!run.failed()) return std::nullopt;
  std::string report = text::cat("the replay of ", file, " fails: ", run.failure, "\n", describeRun(run));
  return Counterexample{run.failure, plan.simulation.seed, 1, true, std::move(run.trace), file, std::move(report)};
}

}  // namespace

std::optional<Counterexample> findFailure(const Test& test, const ExploreOptions& options) {
  if (options.schedules < 1) throw Error("explore needs at least 1 schedule");
  if (const std::string file =
          options.replayFrom.empty() ? environmentVariable("TEACUP_REPLAY") : options.replayFrom;
      !file.empty()) {
    return replayOnce(test, file);
  }
  const std::optional<std::uint64_t> only = seedFromEnvironment();
  for (int tried = 1; tried <= (only ? 1 : options.schedules); ++tried) {
    const std::uint64_t seed = only.value_or(options.seed + static_cast<std::uint64_t>(tried) - 1);
    const Replay plan{simulationFor(seed, options)};
    // A failure, and now and then a pass, is run again to see that it repeats.
    const bool audited = std::has_single_bit(static_cast<unsigned>(tried));
    const TrialResult first = runTrial(test, plan, audited);
    if (!first.failed() && !audited) continue;
    TrialResult second = runTrial(test, plan, true);
    std::string how = divergence(audited ? first : runTrial(test, plan, true), second);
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
