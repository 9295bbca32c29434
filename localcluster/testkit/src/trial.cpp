#include "trial.hpp"

#include <teacup/config/keys.hpp>

#include <boost/container_hash/hash.hpp>

#include <numeric>

#include "replay/life.hpp"
#include "sources.hpp"

namespace teacup::testkit {
namespace {

std::string nameOfInputs(const GlobalStreamId& source) { return source.componentId + '/' + source.streamId; }

/// A checkpoint that follows another with nothing in between tells nothing new.
void appendTellingEvents(std::vector<TraceEvent> events, std::vector<TraceEvent>& trace) {
  for (TraceEvent& event : events) {
    const bool repeats =
        event.kind == TraceEvent::Kind::Checkpoint && !trace.empty() && trace.back().kind == event.kind;
    if (!repeats) trace.push_back(std::move(event));
  }
}

std::string nameOfFault(Fault::Kind kind) {
  constexpr std::array kNames = {"a drop",  "a delay",         "a duplicate",
                                 "a crash", "a killed worker", "a killed supervisor"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace

RecordingTrial::RecordingTrial(const Replay& plan, bool withTrace, Reach* reach)
    : LocalCluster(testClusterOptions(plan.simulation)),
      plan_(plan),
      withTrace_(withTrace),
      reach_(reach),
      result_{{plan.simulation}} {}

CompletedTopology RecordingTrial::completeTopology(const StormTopology& topology, const CompleteOptions& options) {
  if (options.generatedSources) {
    return completeWithInputs(topology, options, std::make_shared<const InputSource>(topology, options));
  }
  MockedSources sources = sourcesOf(options);
  for (auto& [source, tuples] : sources.tuples) tuples = inputs(nameOfInputs(source), tuples);
  result_.replay.sources = sources;
  return completeMockedTopology(*this, sources.applyTo(topology), sources, options);
}

CompletedTopology RecordingTrial::completeWithInputs(const StormTopology& topology, const CompleteOptions& options,
                                                     std::shared_ptr<const InputSource> inputs) {
  const Life& life = lifeOf(std::move(inputs), [](Life& /*life*/, Random& /*random*/) {});
  LifePlayer player{std::string(kTestName), confOf(options), result_.replay.sources, topology};
  return completeMockedTopology(*this, player.playUpToLastRun(*this, life), player.sources, options);
}

const Life& RecordingTrial::lifeOf(std::shared_ptr<const InputSource> inputs, const Vary& vary) {
  // Several schedules in a row have the same records, which saves plain runs.
  constexpr std::uint64_t kSchedulesOnAnInput = 4;
  const std::uint64_t seed = plan_.simulation.seed;
  Life life = plan_.life ? *plan_.life : inputs->draw(seed / kSchedulesOnAnInput);
  if (plan_.life) {
    // A file has no values that are opaque.
    for (LifeStep& step : life) {
      const auto given = inputs->given().tuples.find(step.source);
      const bool lacksValues =
          step.kind == LifeStep::Kind::Record && step.values.empty() && given != inputs->given().tuples.end();
      if (lacksValues && step.number < std::ssize(given->second))
        step.values = given->second[static_cast<std::size_t>(step.number)];
    }
  } else if (!plan_.origin.empty()) {
    // A file without a life says only which of the test's records it has kept.
    std::erase_if(life, [this](const LifeStep& step) {
      const auto kept = plan_.keptInputs.find(nameOfInputs(step.source));
      return kept != plan_.keptInputs.end() &&
             !std::ranges::binary_search(kept->second, static_cast<std::size_t>(step.number));
    });
  } else {
    Random random(~seed);
    vary(life, random);
  }
  result_.replay.sources = recordsOf(life, inputs->given());
  result_.replay.life = std::move(life);
  result_.inputs = std::move(inputs);
  return *result_.replay.life;
}

void RecordingTrial::noteLeftOut(std::string sentence) {
  if (reach_ != nullptr) reach_->noteLeftOut(std::move(sentence));
}

TrialResult RecordingTrial::run(const Test& test) && {
  const auto guarded = [&] {
    try {
      test(*this);
    } catch (const std::exception& error) {
      result_.failure = text::cat(error.what(), *error.what() == '\0' ? "the test threw" : "");
      result_.kind = typeid(error).name();
    }
  };
  if (const AssertionCatcher catchAssertions = assertionCatcher()) {
    const std::string assertions = catchAssertions(guarded);
    result_.failure = assertions + result_.failure;
  } else {
    guarded();
  }
  if (mismatch_) std::rethrow_exception(mismatch_);
  for (const TopologySummary& topology : getClusterInfo().topologies) {
    if (topology.status == TopologyStatus::Failed && !result_.failed()) {
      result_.failure = getTopologyInfo(topology.name).failure;
    }
    note(topology.name);
  }
  result_.replay.simulation.replay = schedule();
  result_.replay.simulation.guide = nullptr;
  if (reach_ != nullptr) noteReach();
  return std::move(result_);
}

void RecordingTrial::noteReach() {
  for (const Schedule::Strike& strike : result_.schedule().namedStrikes) {
    std::vector<Fault> faults = plan_.simulation.faults;
    std::erase_if(faults, [&](const Fault& fault) {
      return !fault.topology.empty() && !strike.task.starts_with(fault.topology + '/');
    });
    reach_->noteEvent(nameOfFault(faults.at(strike.fault).kind));
  }
  for (const LifeStep& step : result_.replay.life.value_or(Life())) {
    if (step.kind == LifeStep::Kind::Pause) reach_->noteEvent("a pause");
    if (step.kind == LifeStep::Kind::Tasks) reach_->noteEvent("other numbers of tasks");
    if (step.kind == LifeStep::Kind::NewRun) reach_->noteEvent("a further run");
    if (step.kind == LifeStep::Kind::Restart) reach_->noteEvent("a restart");
  }
  std::size_t hash = 0;
  for (const auto& [source, tuples] : result_.replay.sources.tuples) {
    for (const Values& tuple : tuples) boost::hash_combine(hash, listOf(tuple).hash());
  }
  reach_->noteInput(hash);
  reach_->endSchedule();
}

std::vector<std::size_t> RecordingTrial::keptPlaces(const std::string& name, std::size_t count) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  if (const auto planned = plan_.keptInputs.find(name); planned != plan_.keptInputs.end()) {
    std::erase_if(places, [&](std::size_t place) { return !std::ranges::binary_search(planned->second, place); });
  }
  result_.replay.keptInputs[name] = places;
  return places;
}

std::string RecordingTrial::submit(const std::string& name, const Config& conf, const StormTopology& topology,
                                   const SubmitOptions& options) {
  try {
    if (!plan_.origin.empty()) plan_.confOf(result_.replay.submissions.size(), topology);
  } catch (const Error&) {
    mismatch_ = std::current_exception();
    throw;
  }
  result_.replay.submissions.push_back({fingerprintOf(topology), conf});
  if (result_.replay.life && !result_.trace.empty()) {
    result_.trace.push_back(
        {.kind = TraceEvent::Kind::Rollback, .time = now(), .task = 0, .text = "the job is started again"});
  }
  if (reach_ == nullptr) return LocalCluster::submit(name, conf, topology, options);
  StormTopology watched = topology;
  watched.task_hooks.push_back(reach_->hook());
  return LocalCluster::submit(name, conf, watched, options);
}

void RecordingTrial::kill(const std::string& name, const KillOptions& options) {
  note(name);
  LocalCluster::kill(name, options);
}

void RecordingTrial::note(const std::string& name) {
  constexpr std::size_t kLongestTrace = 10'000;
  if (reach_ != nullptr) reach_->noteTopology(*getTopology(name), getTopologyInfo(name));
  if (!withTrace_ || getTopologyInfo(name).conf.get(keys::kExplain) != Value(true)) return;
  appendTellingEvents(findEvents(name, {.most = kLongestTrace, .withRuntimeTuples = false}), result_.trace);
  std::ranges::move(warnings(name), std::back_inserter(result_.notes));
  std::ranges::move(pendingTimers(name), std::back_inserter(result_.notes));
  const bool isStoppedOnPurpose = result_.replay.life && !getTopologyInfo(name).complete;
  if (std::string explanation = explain(name); explanation.find('\n') != std::string::npos && !isStoppedOnPurpose) {
    result_.notes.push_back(std::move(explanation));
  }
}

AssertionCatcher& assertionCatcher() {
  static AssertionCatcher catcher = nullptr;
  return catcher;
}

TrialResult runTrial(const Test& test, const Replay& plan, bool withTrace, Reach* reach) {
  return RecordingTrial(plan, withTrace, reach).run(test);
}

Simulation simulationFor(std::uint64_t seed, const ExploreOptions& options) {
  EngineTuning drawn = EngineTuning::drawn(seed, options.timePassesWhileBusy);
  drawn.unevenShuffles = options.unevenShuffles;
  return {.seed = seed,
          .faults = options.faults,
          .stepLimit = options.stepLimit,
          .strategy = seed % 2 == 0 ? Simulation::Strategy::Uniform : Simulation::Strategy::Pct,
          .depth = 1 + static_cast<int>(seed / 2 % 3),
          .horizon = 16U << (seed / 6 % 6),
          .tuning = options.variesEngine ? drawn : withSingleTuples(drawn)};
}

}  // namespace teacup::testkit
