#include "counterexample.hpp"

#include <teacup/text.hpp>

#include <unistd.h>

#include <filesystem>

#include "replay/life.hpp"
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

constexpr std::size_t kEventsShown = 100;

std::string describeEvents(const std::vector<TraceEvent>& trace, std::size_t first, std::size_t end) {
  std::string lines;
  for (std::size_t i = first; i < end; ++i) {
    lines += text::cat("  ", i + 1, ". [", trace[i].time.time_since_epoch() / std::chrono::milliseconds(1), " ms] ",
                       trace[i].text, "\n");
  }
  return lines;
}

/// Either run may be the one that is wrong.
std::string describePlainRun(const TrialResult& run) {
  const auto parting = std::ranges::mismatch(run.plainTrace, run.trace, {}, &TraceEvent::text, &TraceEvent::text);
  const auto first = static_cast<std::size_t>(parting.in1 - run.plainTrace.begin());
  const std::size_t end = std::min(run.plainTrace.size(), first + kEventsShown);
  if (first == end) return run.plainTrace.empty() ? "" : text::cat("the plain run ends after event ", first, "\n");
  return text::cat("the plain run parts from it at event ", first + 1, ":\n",
                   describeEvents(run.plainTrace, first, end), end < run.plainTrace.size() ? "  …\n" : "");
}

std::string describeRun(const TrialResult& run) {
  std::string report;
  for (const auto& [source, tuples] : run.replay.sources.tuples) {
    std::string line = text::cat("input of ", text::quote(source.componentId), ":");
    for (const Values& tuple : tuples) line += " " + tuple.toString(80);
    report += text::shorten(line, 2000) + "\n";
  }
  const Life life = run.replay.life.value_or(Life());
  if (std::ranges::count(life, LifeStep::Kind::Record, &LifeStep::kind) != std::ssize(life)) {
    report += text::cat("life: ", text::shorten(describe(life), 2000), "\n");
  }
  report += describeTuning(run.replay.simulation.tuning);
  const std::size_t events = run.trace.size();
  report +=
      text::cat("trace of ", text::count(events, "event"), events > kEventsShown ? ", the last of them:\n" : ":\n",
                describeEvents(run.trace, events - std::min(kEventsShown, events), events), describePlainRun(run));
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
  small.replay.failure = small.failure;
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
