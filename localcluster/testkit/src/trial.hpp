#pragma once

#include <teacup/cluster/replay.hpp>
#include <teacup/testkit/explore.hpp>

#include "input_source.hpp"
#include "reach.hpp"

namespace teacup::testkit {

/// Records how one run of a test went.
struct TrialResult {
  /// This repeats the run.
  Replay replay;
  /// It is empty if the run passed.
  std::string failure = {};
  /// Names the type of what was thrown.
  std::string kind = {};
  std::vector<TraceEvent> trace = {};
  std::vector<std::string> notes = {};
  /// If the run has differed from a plain run, this is the trace of the plain run.
  std::vector<TraceEvent> plainTrace = {};
  /// If the run has a life, its records are from here.
  std::shared_ptr<const InputSource> inputs = {};

  bool failed() const { return !failure.empty(); }
  const Schedule& schedule() const { return *replay.simulation.replay; }
};

/// Every Trial is one of these. It takes note of each topology as it comes and goes.
class RecordingTrial final : public Trial, private LocalCluster {
 public:
  /// Adds events to the records of a life.
  using Vary = std::function<void(Life& life, Random& random)>;

  /// `reach` may be null.
  RecordingTrial(const Replay& plan, bool withTrace, Reach* reach);

  static RecordingTrial& of(Trial& trial) { return static_cast<RecordingTrial&>(trial); }

  LocalCluster& cluster() override { return *this; }
  CompletedTopology completeTopology(const StormTopology& topology, const CompleteOptions& options) override;
  CompletedTopology completeWithInputs(const StormTopology& topology, const CompleteOptions& options,
                                       std::shared_ptr<const InputSource> inputs);
  /// Returns the plan's life. If the plan has none, it draws one from the seed.
  const Life& lifeOf(std::shared_ptr<const InputSource> inputs, const Vary& vary);

  void setReplaysFailed(bool replays) { result_.replay.sources.replayFailed = replays; }
  bool hasTrace() const { return withTrace_; }
  void setPlainTrace(std::vector<TraceEvent> trace) { result_.plainTrace = std::move(trace); }
  void noteLeftOut(std::string sentence);

  TrialResult run(const Test& test) &&;

 private:
  std::vector<std::size_t> keptPlaces(const std::string& name, std::size_t count) override;
  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override;
  void kill(const std::string& name, const KillOptions& options) override;
  void note(const std::string& name);
  void noteReach();

  const Replay& plan_;
  bool withTrace_;
  Reach* reach_;
  TrialResult result_;
  std::exception_ptr mismatch_;
};

/// Runs the test once. A `plan` from a file must be of the same topologies.
TrialResult runTrial(const Test& test, const Replay& plan, bool withTrace, Reach* reach = nullptr);

/// Does what findFailure() does, and tells `reach` of each schedule.
std::optional<Counterexample> searchSchedules(const Test& test, const ExploreOptions& options, Reach& reach);

/// Returns a plain simulation's tuning, with the clock and the checks of `tuning`.
inline EngineTuning withSingleTuples(const EngineTuning& tuning) {
  return {.busyTime = tuning.busyTime, .checksIdle = tuning.checksIdle, .unevenShuffles = tuning.unevenShuffles};
}

/// The strategy and the tuning follow from the seed, so that the seed alone repeats a run.
Simulation simulationFor(std::uint64_t seed, const ExploreOptions& options);

/// Returns the smallest run that it can find that fails in the same way.
TrialResult shrink(const Test& test, TrialResult failing, const ExploreOptions& options);

}  // namespace teacup::testkit
