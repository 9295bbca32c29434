#include <teacup/config/keys.hpp>
#include <teacup/testkit/exhaust.hpp>

#include <cmath>

#include "batches/marks.hpp"
#include "counterexample.hpp"
#include "graph/layout.hpp"
#include "order_search.hpp"
#include "replaying.hpp"
#include "sources.hpp"

namespace teacup::testkit {
namespace {

/// Returns true if some spout might emit other tuples, or at other moments, if its answers came in another order.
bool answersMatter(const StormTopology& topology, const CompleteOptions& run) {
  const auto limitsPending = [](const Config& conf) { return !conf.get(keys::kMaxSpoutPending).isNull(); };
  if (run.replayFailed || limitsPending(run.conf) || limitsPending(topology.conf)) return true;
  std::set<std::string> mocked;
  for (const auto& source : sourcesOf(run).tuples) mocked.insert(source.first.componentId);
  for (const auto& [id, spout] : topology.spouts) {
    if (isSystemId(id)) continue;
    if (!mocked.contains(id) || limitsPending(spout.common.json_conf)) return true;
  }
  return std::ranges::any_of(topology.bolts, [](const ComponentSpecs::value_type& bolt) {
    return bolt.second.traits.has<marks::BatchSpout>();
  });
}

/// The search gives each task an executor. That makes a difference only to those that keep theirs while time
/// passes.
std::string waiterThatSharesAnExecutor(const StormTopology& topology, const Config& conf,
                                       const std::set<int>& waiters) {
  if (waiters.empty()) return "";
  const TopologyLayout layout("test", topology, keys::defaults().putAll(topology.conf).putAll(conf));
  for (const int task : waiters) {
    const ComponentLayout& component = layout.componentOf(task);
    if (component.executors < std::ssize(component.tasks)) return component.id;
  }
  return "";
}

std::string passing(std::uint64_t orders) {
  return text::cat(text::count(orders, "order"), orders == 1 ? " passes" : " pass");
}

std::string describeShare(double share) {
  return share < 0.01 ? "under 1%" : text::cat("about ", std::min(99L, std::lround(share * 100)), "%");
}

Proof failedAt(Proof proof, Counterexample found) {
  proof.report = found.report;
  proof.failure = std::move(found);
  return proof;
}

}  // namespace

Proof exhaust(const StormTopology& topology, const CompleteOptions& run, const Check& check,
              const ExhaustOptions& options) {
  if (options.schedules < 1) throw Error("exhaust needs a budget of at least 1 schedule");
  if (!run.faults.empty() || run.realThreads) {
    throw Error("exhaust runs in the simulator, without faults: use explore or checkConsistency for those");
  }
  if (run.generatedSources)
    throw Error("exhaust tries every order of given tuples: use explore for generated ones");
  sourcesOf(run).applyTo(topology);  // A mistake in the sources is the test's, and no finding.
  const Test test = [&](Trial& trial) { check(trial.completeTopology(topology, run)); };
  const ExploreOptions shrinking{.seed = run.seed,
                                 .stepLimit = options.stepLimit,
                                 .replayFile = options.replayFile,
                                 .replayFrom = options.replayFrom};
  Reach reach;
  if (const std::string file = fileToReplay(shrinking); !file.empty()) {
    const Proof proof{.schedules = 1,
                      .report = text::cat("the replay of ", file, " passes, and no proof was tried")};
    const std::optional<Counterexample> found = replayFile(test, file, shrinking, reach);
    return found ? failedAt(proof, *found) : proof;
  }

  const auto search = std::make_shared<OrderSearch>(answersMatter(topology, run));
  const Replay plan{{.seed = run.seed,
                     .stepLimit = options.stepLimit,
                     .tuning = {.unevenShuffles = true, .singleMoves = true},
                     .guide = search}};
  Proof proof;
  bool heldBack = false;
  for (bool more = true; more; more = search->advance()) {
    if (proof.schedules == options.schedules) {
      proof.report =
          text::cat(passing(proof.orders), ", but the budget of ", text::count(options.schedules, "schedule"),
                    " has run out at ", describeShare(search->progress()),
                    " of the search: give it fewer tuples, fewer tasks or a larger budget");
      return proof;
    }
    ++proof.schedules;
    const auto tried = static_cast<int>(proof.schedules);
    const bool checksRepeat = std::has_single_bit(proof.schedules);
    const TrialResult first = runTrial(test, plan, checksRepeat, &reach);
    if (!first.schedule().repeats) {
      if (first.failed()) return failedAt(proof, unrepeatableFailure(first, tried));
      proof.report =
          "the orders cannot be told apart, because the real clock or another thread wakes a fiber: wait with "
          "teacup::sleep";
      return proof;
    }
    if (checksRepeat || first.failed()) {
      TrialResult second = runTrial(test, first.replay, true);
      std::string how = divergence(checksRepeat ? first : runTrial(test, first.replay, true), second);
      if (how.empty() && first.failed() != second.failed()) how = "in their verdicts; one said: " + first.failure;
      if (!how.empty()) return failedAt(proof, notDeterministic(run.seed, tried, how));
      if (second.failed()) return failedAt(proof, shrunkFailure(test, std::move(second), tried, shrinking));
    }
    if (search->hasDiverged()) {
      return failedAt(proof, notDeterministic(run.seed, tried, "in what their tasks could do"));
    }
    if (search->isNewOrder()) ++proof.orders;
    heldBack |= search->wasHeldBack();
  }
  proof.coverage = reach.coverage();
  if (heldBack) {
    proof.report =
        passing(proof.orders) + ", but a full queue has kept others from being tried: give it fewer tuples";
  } else if (const std::string id = waiterThatSharesAnExecutor(topology, run.conf, search->waiters());
             !id.empty()) {
    proof.report = text::cat(passing(proof.orders), ", but there are others, since tasks of ", text::quote(id),
                             " wait inside their calls and share an executor: give each its own, or use explore");
  } else {
    proof.complete = true;
    proof.report = proof.orders == 1 ? "the only order passes" : "all " + passing(proof.orders);
  }
  return proof;
}

Proof prove(const StormTopology& topology, const CompleteOptions& run, const Check& check,
            const ExhaustOptions& options) {
  Proof proof = exhaust(topology, run, check, options);
  if (proof.failure) throw ExplorationFailure(*proof.failure);
  if (!proof.complete && fileToReplay({.replayFrom = options.replayFrom}).empty()) throw Error(proof.report);
  return proof;
}

}  // namespace teacup::testkit
