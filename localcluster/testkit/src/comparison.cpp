#include "comparison.hpp"

#include <cmath>

#include "outputs.hpp"
#include "replay/life.hpp"
#include "sources.hpp"

namespace teacup::testkit {
namespace {

double greatestDoubleIn(const Value& value) {
  double greatest = 0;
  if (value.is(Value::Type::Double) && std::isfinite(value.asDouble())) greatest = std::abs(value.asDouble());
  if (value.is(Value::Type::List)) {
    for (const Value& item : value.asList()) greatest = std::max(greatest, greatestDoubleIn(item));
  }
  if (value.is(Value::Type::Map)) {
    for (const auto& entry : value.asMap()) greatest = std::max(greatest, greatestDoubleIn(entry.second));
  }
  return greatest;
}

OutputJudge::Circumstances circumstancesOf(const Life& life, Tolerance tolerance) {
  OutputJudge::Circumstances circumstances{.tolerance = tolerance};
  double greatest = 1;
  for (const LifeStep& step : life) {
    greatest = std::max(greatest, greatestDoubleIn(listOf(step.values)));
    circumstances.hadDelays |= step.kind == LifeStep::Kind::Pause || step.endsRun();
    if (step.kind == LifeStep::Kind::Tasks) circumstances.rescaled.insert(step.source.componentId);
  }
  circumstances.tolerance.absolute *= greatest;
  return circumstances;
}

}  // namespace

Comparison::Comparison(const StormTopology* oldVersion, const StormTopology& topology, const CompleteOptions& run,
                       const ConsistencyOptions& options)
    : oldVersion_(oldVersion), topology_(topology), run_(run), options_(options), job_(topology, run.conf) {
  for (const Output& output : options.outputs) checkOutput(topology, output);
  run_.conf = job_.confForMocks();
  inputs_ = std::make_shared<const InputSource>(topology, run_);

  // A mistake in the faults is the test's, and no finding.
  LocalCluster cluster(testClusterOptions({.faults = run.faults}));
  cluster.submitTopology(std::string(kTestName), confOf(run_),
                         makeRecorder()->watch(inputs_->given().applyTo(topology)));

  variations_.emplace(job_, survey(), inputs_->given(), options, oldVersion != nullptr);
  run_.conf.putAll(variations_->conf());
}

std::vector<TaskInfo> Comparison::survey() {
  const std::uint64_t inputs = inputs_->isGenerated() ? 8 : 1;
  std::vector<Records> samples;
  std::vector<TaskInfo> tasks;
  std::set<std::string> emitters;
  std::uint64_t transfers = 0;
  for (std::uint64_t seed = 0; seed < inputs; ++seed) {
    const Records records = recordsOf(inputs_->draw(seed), inputs_->given()).tuples;
    try {
      plainRunOn(records);
    } catch (const Error&) {
      // Generated records that make the job fail are a finding, which a schedule will meet and shrink.
      if (inputs_->isGenerated()) continue;
      throw;
    }
    samples.push_back(records);
    if (plainRunOn(records).warnings.size() > warnings_.size()) warnings_ = plainRunOn(records).warnings;
    for (const TaskInfo& task : plainRunOn(records).info.tasks) {
      if (isSystemId(task.component)) continue;
      tasks.push_back(task);
      transfers += task.transferred;
      if (task.emitted != 0) emitters.insert(task.component);
      if (task.failed == 0 || run_.replayFailed || !options_.underFaults) continue;
      throw Error(
          "tuples fail even in a plain run, and under faults they would be replayed without end: ack each input, "
          "or turn underFaults off");
    }
  }
  typicalTransfers_ = transfers / inputs;
  plainRuns_.clear();
  chooseOutputs(emitters);

  const auto putsNothingOut = [this](const Records& records) {
    for (std::size_t judge = 0; judge < judges_.size(); ++judge) {
      if (!rightTuples(judge, records).empty()) return false;
    }
    return true;
  };
  // A new version in which a bolt has been renamed has nothing to compare, but its refusal of the state is the
  // finding.
  const bool awaitsRefusal = oldVersion_ != nullptr && judges_.empty();
  if (!samples.empty() && !awaitsRefusal && std::ranges::all_of(samples, putsNothingOut)) {
    const std::vector<std::string> drawn = inputs_->describe();
    throw Error(text::cat(
        "a plain run puts nothing out, so there is nothing to compare: give it inputs, name its outputs, or "
        "for a job that emits on ticks set runOn",
        drawn.empty() ? "" : ". The inputs were drawn like this:\n  ", text::join(drawn, "\n  ")));
  }
  return tasks;
}

void Comparison::chooseOutputs(const std::set<std::string>& emitters) {
  for (const Output& output : options_.outputs) judges_.emplace_back(job_, output, true);
  if (!judges_.empty()) return;
  const auto isNewAndStateful = [this](const std::string& id, const ComponentTraits& traits) {
    return oldVersion_->find(id) == nullptr && (Job::isStateful(id, traits) || Job::isWindowed(id, traits));
  };
  for (const Output& output : defaultOutputs(job_, emitters)) {
    if (oldVersion_ != nullptr) {
      // A new bolt sees only the rest of the input, and a new version may store its entries in another form.
      if (job_.isAtOrUpstream(output.component, isNewAndStateful)) continue;
      if (output.kind == Output::Kind::State && emitters.contains(output.component)) continue;
    }
    judges_.emplace_back(job_, output, false);
  }
}

std::shared_ptr<OutputRecorder> Comparison::makeRecorder() const {
  std::vector<Output> outputs;
  outputs.reserve(judges_.size());
  for (const OutputJudge& judge : judges_) outputs.push_back(judge.output());
  return std::make_shared<OutputRecorder>(std::move(outputs));
}

CompletedTopology Comparison::runPlainly(LocalCluster& cluster, const Records& records,
                                         OutputRecorder& recorder) const {
  const MockedSources sources{records, run_.replayFailed};
  return completeMockedTopology(cluster, recorder.watch(sources.applyTo(topology_)), sources, run_);
}

const Comparison::PlainRun& Comparison::plainRunOn(const Records& records) {
  constexpr std::size_t kMostRemembered = 256;
  if (const auto known = plainRuns_.find(records); known != plainRuns_.end()) return known->second;
  if (plainRuns_.size() == kMostRemembered) plainRuns_.clear();
  const std::shared_ptr<OutputRecorder> recorder = makeRecorder();
  LocalCluster cluster(testClusterOptions({.stepLimit = options_.stepLimit}));
  const CompletedTopology completed = runPlainly(cluster, records, *recorder);
  PlainRun plain{{}, completed.info(), completed.warnings()};
  for (std::size_t i = 0; i < judges_.size(); ++i)
    plain.outputs.push_back(judges_[i].tuplesOf(recorder->entriesOf(i)));
  return plainRuns_.emplace(records, std::move(plain)).first->second;
}

std::vector<TraceEvent> Comparison::plainTraceOn(const Records& records) const {
  const Test test = [&](Trial& trial) { runPlainly(trial.cluster(), records, *makeRecorder()); };
  return runTrial(test, {{.stepLimit = options_.stepLimit}}, true).trace;
}

std::vector<Values> Comparison::rightTuples(std::size_t judge, const Records& records) {
  const Output::Model& model = judges_[judge].output().model;
  return model ? model(RunInputs(records)) : plainRunOn(records).outputs[judge];
}

void Comparison::compare(Trial& trial) {
  RecordingTrial& recording = RecordingTrial::of(trial);
  const Life& life =
      recording.lifeOf(inputs_, [this](Life& drawn, Random& random) { variations_->vary(drawn, random); });
  MockedSources sources = recordsOf(life, inputs_->given());
  sources.replayFailed = run_.replayFailed || options_.underFaults;
  recording.setReplaysFailed(sources.replayFailed);

  const std::shared_ptr<OutputRecorder> recorder = makeRecorder();
  LifePlayer player{std::string(kTestName), confOf(run_), sources, recorder->watch(topology_)};
  if (oldVersion_ != nullptr) player.oldVersion = recorder->watch(*oldVersion_);
  player.beforeEachRun = [&recorder](bool isOldVersion) { recorder->beginRun(isOldVersion); };
  completeMockedTopology(trial.cluster(), player.playUpToLastRun(trial.cluster(), life), sources, run_);
  if (!player.refusals.empty()) {
    recording.noteLeftOut("some changes of tasks between runs, since the job's state cannot follow them");
  }

  OutputJudge::Circumstances circumstances = circumstancesOf(life, options_.tolerance);
  circumstances.hadFaults = !trial.cluster().schedule().strikes.empty();
  circumstances.expiring = recorder->boltsWithExpiriesBy(trial.cluster().now());
  if (!circumstances.expiring.empty() && options_.outputs.empty()) {
    recording.noteLeftOut("in schedules that outlive an entry's time to live, the outputs that depend on it");
  }
  const std::string differences = differencesOf(*recorder, life, circumstances);
  if (differences.empty()) return;
  const bool hasPlainRun =
      std::ranges::any_of(judges_, [](const OutputJudge& judge) { return !judge.output().model; });
  if (recording.hasTrace() && hasPlainRun) recording.setPlainTrace(plainTraceOn(sources.tuples));
  throw Error(differences.substr(0, differences.size() - 1));
}

std::string Comparison::differencesOf(OutputRecorder& recorder, const Life& life,
                                      const OutputJudge::Circumstances& circumstances) {
  const Records records = recordsOf(life, inputs_->given()).tuples;
  const auto upgrade = std::ranges::find_if(life, &LifeStep::upgrades);
  std::string differences;
  for (std::size_t i = 0; i < judges_.size(); ++i) {
    const Output& output = judges_[i].output();
    std::optional<std::vector<Values>> earlier;
    if (upgrade != life.end() && output.kind != Output::Kind::State) {
      earlier = rightTuples(i, recordsOf({life.begin(), upgrade}, inputs_->given()).tuples);
    }
    const std::string difference = judges_[i].differenceOf(recorder.entriesOf(i), rightTuples(i, records),
                                                           earlier ? &*earlier : nullptr, circumstances);
    if (difference.empty()) continue;
    const std::string_view plainRun = earlier ? "a plain run of the new version" : "a plain run";
    differences += text::cat(describeComparison(output), ", differs from ",
                             output.model ? "what is expected" : plainRun, "\n", difference);
  }
  return differences;
}

bool Comparison::allowsBusyTime() const {
  return !options_.outputs.empty() || !job_.any(Job::hasWindowsOnTheClock);
}

void Comparison::describeIn(Coverage& coverage) const {
  coverage.inputs = inputs_->describe();
  coverage.warnings = warnings_;
  for (const OutputJudge& judge : judges_) coverage.compared.push_back(judge.describe(options_.underFaults));
  coverage.leftOut.insert(coverage.leftOut.begin(), variations_->leftOut().begin(), variations_->leftOut().end());
}

}  // namespace teacup::testkit
