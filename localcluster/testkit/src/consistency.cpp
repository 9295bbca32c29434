#include "outputs.hpp"
#include "replaying.hpp"
#include "sources.hpp"

namespace teacup::testkit {
namespace {

/// Compares runs with the plain run on the same inputs, which are fewer while a failure is being shrunk.
class Comparison {
 public:
  Comparison(const StormTopology& topology, const CompleteOptions& run, const ConsistencyOptions& options)
      : topology_(topology),
        run_(run),
        stepLimit_(options.stepLimit),
        outputs_(outputsToCompare(topology, options.outputs)) {
    if (!options.outputs.empty()) return;
    const std::size_t before = outputs_.size();
    addSilentSinks(topology, plainRunOn(sourcesOf(run).tuples).emitters, outputs_);
    if (outputs_.size() != before) plainRuns_.clear();
  }

  struct PlainRun {
    std::vector<std::vector<OutputRecorder::Entry>> outputs;
    Counts counts;
    std::set<std::string> emitters;
  };
  using Sources = std::map<GlobalStreamId, std::vector<Values>>;

  const PlainRun& plainRunOn(const Sources& sources) {
    if (const auto known = plainRuns_.find(sources); known != plainRuns_.end()) return known->second;
    const auto recorder = std::make_shared<OutputRecorder>(outputs_);
    LocalCluster cluster(testClusterOptions({.stepLimit = stepLimit_}));
    const CompletedTopology result = completeTopology(cluster, recorder->watch(topology_),
                                                      {.mockedStreams = sources,
                                                       .replayFailed = run_.replayFailed,
                                                       .conf = run_.conf,
                                                       .runOn = run_.runOn,
                                                       .realOutputs = run_.realOutputs});
    PlainRun plain;
    for (std::size_t i = 0; i < outputs_.size(); ++i) plain.outputs.push_back(recorder->entriesOf(i));
    for (const TaskInfo& task : result.info().tasks) {
      if (!isSystemId(task.component)) plain.counts += task;
      if (task.emitted != 0) plain.emitters.insert(task.component);
    }
    return plainRuns_.emplace(sources, std::move(plain)).first->second;
  }

  void compare(Trial& trial, bool replayFailed) {
    const auto recorder = std::make_shared<OutputRecorder>(outputs_);
    CompleteOptions run = run_;
    run.replayFailed = replayFailed;
    const CompletedTopology result = trial.completeTopology(recorder->watch(topology_), run);
    Sources sources = sourcesOf(run_).tuples;
    for (auto& [source, tuples] : sources) tuples = result.inputs(source.componentId, source.streamId);
    const PlainRun& plain = plainRunOn(sources);
    std::string differences;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      differences += outputDifference(outputs_[i], recorder->entriesOf(i), plain.outputs[i]);
    }
    if (!differences.empty()) throw Error(differences.substr(0, differences.size() - 1));
  }

 private:
  const StormTopology& topology_;
  const CompleteOptions& run_;
  std::uint64_t stepLimit_;
  std::vector<Output> outputs_;
  std::map<Sources, PlainRun> plainRuns_;
};

/// Each fault strikes about `strikes` times in a run as long as the plain one.
std::vector<Fault> faultsAnywhere(const Counts& plain, double strikes) {
  const double probability = strikes / static_cast<double>(plain.transferred + 8);
  return {Fault::crash("", probability, 2), Fault::drop("", "", probability, 2),
          Fault::duplicate("", "", probability, 2)};
}

/// Throws if a cluster would refuse the topology with these faults.
void checkSubmission(const StormTopology& topology, const CompleteOptions& run) {
  const auto recorder = std::make_shared<OutputRecorder>(std::vector<Output>());
  LocalCluster cluster(testClusterOptions({.faults = run.faults}));
  cluster.submitTopology("test", confOf(run), recorder->watch(sourcesOf(run).applyTo(topology)));
}

}  // namespace

std::optional<Counterexample> findInconsistency(const StormTopology& topology, const CompleteOptions& run,
                                                const ConsistencyOptions& options) {
  if (options.schedules < 2) throw Error("a check of consistency needs at least 2 schedules");
  if (run.realThreads) throw Error("a check of consistency needs the simulator, but realThreads is set");
  // A mistake in the faults is the test's, and no finding.
  checkSubmission(topology, run);
  Comparison comparison(topology, run, options);
  const Comparison::PlainRun& plain = comparison.plainRunOn(sourcesOf(run).tuples);
  if (std::ranges::all_of(plain.outputs, [](const auto& entries) { return entries.empty(); })) {
    throw Error(
        "a plain run puts nothing out, so there is nothing to compare: give it inputs, name its outputs, or "
        "for a job that emits on ticks set runOn");
  }
  const bool failsTuples = plain.counts.failed != 0 && !run.replayFailed;
  if (options.underFaults && failsTuples) {
    throw Error(
        "tuples fail even in a plain run, and under faults they would be replayed without end: ack each input, "
        "or turn underFaults off");
  }

  ExploreOptions search{.schedules = options.underFaults ? options.schedules / 2 : options.schedules,
                        .seed = run.seed,
                        .stepLimit = options.stepLimit,
                        .replayFile = options.replayFile,
                        .replayFrom = options.replayFrom,
                        .timePassesWhileBusy = true,
                        .unevenShuffles = true,
                        .shrinkRuns = options.shrinkRuns};
  const Test test = [&](Trial& trial) { comparison.compare(trial, run.replayFailed || options.underFaults); };
  std::optional<Counterexample> found = findFailure(test, search);
  if (found || !options.underFaults || !fileToReplay(search).empty()) return found;

  // Frequent faults meet each other, and rare ones are not used up before the end of a run.
  search.schedules = std::max(1, (options.schedules - search.schedules) / 2);
  for (const double strikes : {1.0, 0.25}) {
    search.faults = run.faults.empty() ? faultsAnywhere(plain.counts, strikes) : run.faults;
    found = findFailure(test, search);
    if (found) break;
    search.seed += static_cast<std::uint64_t>(search.schedules);
  }
  if (found && found->deterministic) {
    found->report = "Without faults, every schedule agrees with a plain run. With them, " + found->report +
                    "\nIf that is allowed, choose a looser comparison, or turn underFaults off.";
  }
  return found;
}

void checkConsistency(const StormTopology& topology, const CompleteOptions& run,
                      const ConsistencyOptions& options) {
  if (const auto found = findInconsistency(topology, run, options)) throw ExplorationFailure(*found);
}

}  // namespace teacup::testkit
