#include "counterexample.hpp"

#include <teacup/text.hpp>

#include <unistd.h>

#include <filesystem>

#include "replaying.hpp"

namespace teacup::testkit {
namespace {

/// Returns a line on how the engine differed from a plain simulation's, or "".
std::string describeTuning(const EngineTuning& tuning) {
  std::vector<std::string> parts;
  if (tuning.batchTuples > 1) parts.push_back(text::cat("batches of up to ", tuning.batchTuples, " tuples"));
  if (tuning.runCalls > 1) parts.push_back(text::cat("runs of up to ", tuning.runCalls, " calls"));
  if (tuning.turnRuns > 1) parts.push_back(text::cat("turns of ", tuning.turnRuns, " runs"));
  if (tuning.queueTuples) parts.push_back(text::cat("a default queue size of ", *tuning.queueTuples));
  if (tuning.queueKib) parts.push_back(text::cat("a default of ", *tuning.queueKib, " KiB for a queue"));
  if (tuning.chaining) parts.emplace_back("chaining");
  if (tuning.busyTime != Duration::zero()) parts.emplace_back("time passing while tasks work");
  if (tuning.unevenShuffles) parts.emplace_back("shuffles that may choose any task");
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

}  // namespace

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
  const bool followsSeed = !failing.replay.simulation.tuning.singleMoves && fileToReplay(options).empty();
  TrialResult small = shrink(test, std::move(failing), options);
  std::string file = options.replayFile;
  if (file.empty()) {
    const std::size_t tag = std::hash<std::string>()(describeRun(small) + small.failure) % 1'000'000;
    // Without such a folder, the file goes into the working folder.
    std::error_code ignored;
    file =
        std::filesystem::temp_directory_path(ignored) / text::cat("teacup-", ::getuid(), "-", tag, ".replay.json");
  }
  std::string howToRepeat = followsSeed ? text::cat("replay with TEACUP_SEED=", seed, ", or ") : "replay ";
  try {
    saveReplay(small.replay, file);
    howToRepeat += "the shrunk run with TEACUP_REPLAY=" + file;
  } catch (const Error& error) {
    howToRepeat += text::cat("no file (", error.what(), ")");
    file.clear();
  }
  std::string report =
      text::cat("schedule ", tried, " fails: ", small.failure, "\n", describeRun(small), howToRepeat);
  return {small.failure, seed, tried, true, std::move(small.trace), file, std::move(report)};
}

Counterexample unrepeatableFailure(TrialResult failing, int tried) {
  std::string report = text::cat(
      "schedule ", tried, " fails: ", failing.failure, "\n", describeRun(failing),
      "This run cannot be replayed or shrunk, because the real clock or another thread has woken one of its "
      "fibers. Wait with teacup::sleep in place of Boost.Fiber's timed waits.");
  return {failing.failure,  failing.replay.simulation.seed, tried, false, std::move(failing.trace), "",
          std::move(report)};
}

Counterexample replayedFailure(TrialResult failing, const std::string& file) {
  std::string report = text::cat("the replay of ", file, " fails: ", failing.failure, "\n", describeRun(failing));
  return {failing.failure,  failing.replay.simulation.seed, 1, true, std::move(failing.trace), file,
          std::move(report)};
}

}  // namespace teacup::testkit
