// Generated topologies against the model in judge/.
#include "tests/executors/judge/model.hpp"
#include "tests/support/support.hpp"

namespace teacup::tests::judge {
namespace {

class Case {
 public:
  explicit Case(std::uint64_t seed) {
    constexpr std::size_t kMostTuples = 1200;
    for (Random random(seed); expected_.empty(); expected_ = arrivalsOf(plan_, kMostTuples))
      plan_ = randomPlan(random);
  }

  /// Runs it, and expects the model's result. Only simulated trees are left to time out.
  std::vector<TaskLog> run(const ClusterOptions& options, bool observed, Config conf = {}) const {
    Logs logs;
    TopologyBuilder builder = builderFor(plan_, options.simulation.has_value(), logs);
    if (observed) builder.addTaskHook(testkit::AckTracker());
    LocalCluster cluster(options);
    cluster.submitTopology("t", conf.put(keys::kExplain, observed), builder.createTopology());
    EXPECT_TRUE(cluster.awaitCompletion("t", cluster.isSimulated() ? 24h : Duration(2min))) << cluster.explain("t");
    const TopologyInfo info = cluster.getTopologyInfo("t");
    cluster.shutdown();
    EXPECT_EQ(findFault(plan_, expected_, logs, info), "");
    return std::move(logs.byTask);
  }

 private:
  Plan plan_;
  std::vector<Arrival> expected_;
};

TEST(RandomTopologies, MatchTheModelInSimulationAndObservationChangesNothing) {
  int ticks = 0;
  forEachSeed(300, [&](std::uint64_t seed) {
    Simulation simulation = variedSimulation(seed);
    if (seed % 5 == 0) simulation.faults = {Fault::delay("", "", 2ms, 0.05)};
    const Case generated(seed);
    const std::vector<TaskLog> unobserved = generated.run({.simulation = simulation}, false);
    EXPECT_TRUE(generated.run({.simulation = simulation}, true) == unobserved) << "observation changed the run";
    for (const TaskLog& log : unobserved) ticks += log.ticks;
  });
  EXPECT_GT(ticks, 0);
}

TEST(RandomTopologies, MatchTheModelInAPlainSimulation) {
  forEachSeed(
      60, [](std::uint64_t seed) { Case(seed + 1'000'000).run({.simulation = Simulation{.seed = seed}}, true); });
}

TEST(RandomTopologies, MatchTheModelOnOneToEightThreads) {
  forEachSeed(240, [](std::uint64_t seed) {
    const Case generated(seed + 2'000'000);
    for (const bool observed : {false, true})
      generated.run({}, observed, Config().put(keys::kThreads, 1 + seed % 8));
  });
}

}  // namespace
}  // namespace teacup::tests::judge
