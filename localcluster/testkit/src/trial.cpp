#include "trial.hpp"

#include <teacup/config/keys.hpp>

#include <numeric>

#include "sources.hpp"

namespace teacup::testkit {
namespace {

/// Takes note of each topology as it comes and goes.
class RecordingTrial final : public Trial, private LocalCluster {
 public:
  RecordingTrial(const Replay& plan, bool withTrace)
      : LocalCluster(testClusterOptions(plan.simulation)),
        plan_(plan),
        withTrace_(withTrace),
        result_{{plan.simulation}} {}

  LocalCluster& cluster() override { return *this; }

  CompletedTopology completeTopology(const StormTopology& topology, const CompleteOptions& options) override {
    MockedSources sources = sourcesOf(options);
    for (auto& [source, tuples] : sources.tuples) {
      tuples = inputs(source.componentId + '/' + source.streamId, tuples);
    }
    result_.replay.sources = sources;
    return testkit::completeTopology(*this, topology,
                                     {.mockedStreams = std::move(sources.tuples),
                                      .replayFailed = options.replayFailed,
                                      .conf = options.conf,
                                      .runOn = options.runOn,
                                      .realOutputs = options.realOutputs});
  }

  TrialResult run(const Test& test) && {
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
    return std::move(result_);
  }

 private:
  std::vector<std::size_t> keptPlaces(const std::string& name, std::size_t count) override {
    std::vector<std::size_t> places(count);
    std::iota(places.begin(), places.end(), 0);
    if (const auto planned = plan_.keptInputs.find(name); planned != plan_.keptInputs.end()) {
      std::erase_if(places, [&](std::size_t place) { return !std::ranges::binary_search(planned->second, place); });
    }
    result_.replay.keptInputs[name] = places;
    return places;
  }

  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override {
    try {
      if (!plan_.origin.empty()) plan_.confOf(result_.replay.submissions.size(), topology);
    } catch (const Error&) {
      mismatch_ = std::current_exception();
      throw;
    }
    result_.replay.submissions.push_back({fingerprintOf(topology), conf});
    return LocalCluster::submit(name, conf, topology, options);
  }

  void kill(const std::string& name, const KillOptions& options) override {
    note(name);
    LocalCluster::kill(name, options);
  }

  void note(const std::string& name) {
    constexpr std::size_t kLongestTrace = 10'000;
    if (!withTrace_ || getTopologyInfo(name).conf.get(keys::kExplain) != Value(true)) return;
    std::ranges::move(events(name, kLongestTrace), std::back_inserter(result_.trace));
    std::ranges::move(warnings(name), std::back_inserter(result_.notes));
    std::ranges::move(pendingTimers(name), std::back_inserter(result_.notes));
    if (std::string explanation = explain(name); explanation.find('\n') != std::string::npos) {
      result_.notes.push_back(std::move(explanation));
    }
  }

  const Replay& plan_;
  bool withTrace_;
  TrialResult result_;
  std::exception_ptr mismatch_;
};

}  // namespace

AssertionCatcher& assertionCatcher() {
  static AssertionCatcher catcher = nullptr;
  return catcher;
}

TrialResult runTrial(const Test& test, const Replay& plan, bool withTrace) {
  return RecordingTrial(plan, withTrace).run(test);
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
