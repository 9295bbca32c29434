#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(Operations);

Config workers(int count) { return quiet().setNumWorkers(count); }

/// Two tasks, in two workers, that say which version they are.
StormTopology version(const std::string& name, const FeederSpout& feeder, Notes<std::string>& notes,
                      int tasks = 2) {
  return pair(feeder, basicBolt({}, [name, &notes](const Tuple&, auto&) { notes.add(name); }), tasks)
      .createTopology();
}

TEST_P(Operations, TooFewSlotsIsReportedUntilASupervisorComes) {
  ClusterOptions small = options();
  small.supervisors = 0;
  LocalCluster fixed(small);
  fixed.submitTopology("t", workers(3), pair(numbers(5), sink(), 4).createTopology());
  EXPECT_THAT(fixed.getTopologyInfo("t").schedulerStatus, HasSubstr("wants 3 workers and has 0"));
  const std::string first = fixed.addSupervisor(2);
  fixed.awaitCompletion("t");
  EXPECT_EQ(fixed.getTopologyInfo("t").numWorkers, 2);
  fixed.addSupervisor(3);
  fixed.killSupervisor(first);
  std::map<std::string, int> executors;
  for (const ExecutorInfo& executor : fixed.getTopologyInfo("t").executors) ++executors[executor.worker];
  EXPECT_THAT(executors,
              ElementsAre(testing::Pair(HasSubstr("supervisor-2"), testing::Ge(2)),
                          testing::Pair(testing::_, testing::Ge(2)), testing::Pair(testing::_, testing::Ge(2))));
  EXPECT_EQ(fixed.getTopologyInfo("t").schedulerStatus, "");
}

TEST_P(Operations, RebalanceKeepsTaskIdsAndMemory) {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(2000));
  builder.setBolt("bolt", sink(), 1).setNumTasks(4).shuffleGrouping("spout");
  cluster.submitTopology("t", tinyQueues(), builder.createTopology());
  for (const int executors : {3, 4, 2})
    cluster.rebalance("t", {.num_workers = executors, .num_executors = {{"bolt", executors}}});
  cluster.awaitCompletion("t");
  const TopologyInfo info = cluster.getTopologyInfo("t");
  EXPECT_EQ(std::pair(info.executors[2].firstTask, info.executors[2].lastTask), std::pair(4, 5));
  EXPECT_EQ(info.numWorkers, 2);
  EXPECT_EQ(countsOf("bolt").executed, 2000);
  EXPECT_THAT(thrown([&] {
                cluster.rebalance("t", {.num_executors = {{"blot", 1}}});
              }),
              HasSubstr("did you mean \"bolt\""));
}

TEST_P(Operations, AGrayUpgradeGoesInStepsAndRollsBackOrCompletes) {
  FeederSpout feeder({"n"});
  const auto serving = [&] {
    const std::size_t before = notes.items().size();
    for (int i = 0; i < 2; ++i) feeder.feed({i}, i);
    cluster.waitForIdle();
    const std::vector<std::string> all = notes.items();
    return std::multiset(all.begin() + static_cast<std::ptrdiff_t>(before), all.end());
  };
  const std::string id = cluster.submitTopology("t", workers(2), version("old", feeder, notes));
  const Config oneWorker = workers(2).put(keys::kUpgrade, true).put(keys::kUpgradeWorkerCount, 1);
  EXPECT_EQ(cluster.submitTopology("t", oneWorker, version("new", feeder, notes)), id);
  EXPECT_THAT(serving(), ElementsAre("new", "old"));
  EXPECT_THAT(thrown([&] { cluster.rebalance("t", {}); }), HasSubstr("during its upgrade"));
  cluster.continueUpgrade("t", {.component = "bolt"});
  EXPECT_THAT(serving(), ElementsAre("new", "new"));
  cluster.rollbackUpgrade("t");
  EXPECT_THAT(serving(), ElementsAre("old", "old"));
  cluster.submitTopology("t", oneWorker, version("new", feeder, notes));
  cluster.completeUpgrade("t");
  EXPECT_THAT(serving(), ElementsAre("new", "new"));
  EXPECT_EQ(cluster.getTopologyInfo("t").status, TopologyStatus::Active);
}

TEST_P(Operations, ARefusedDeployOrUpgradeLeavesTheOldOneRunning) {
  const FeederSpout feeder({"n"});
  const StormTopology topology = version("old", feeder, notes);
  const Config hot = quiet().put(keys::kHotDeploy, true), gray = quiet().put(keys::kUpgrade, true);
  EXPECT_THAT(thrown<NotAliveException>([&] { cluster.submitTopology("t", hot, topology); }),
              HasSubstr("does not exist on cluster"));
  const std::string id = cluster.submitTopology("t", {}, topology);
  EXPECT_THROW(cluster.submitTopology("t", hot, {}), InvalidTopologyException);
  EXPECT_THAT(thrown([&] { cluster.submitTopology("t", gray, version("new", feeder, notes, 3)); }),
              HasSubstr("has 3 tasks instead of 2"));
  EXPECT_THAT(thrown([&] {
                cluster.submitTopology("t", Config(gray).put(keys::kUpgradeWorkers, Value::list({"x"})), topology);
              }),
              HasSubstr("worker \"x\""));
  EXPECT_THAT(cluster.getTopologyInfo(id).statusHistory, ElementsAre(TopologyStatus::Active));
  EXPECT_NE(cluster.submitTopology("t", hot, version("new", feeder, notes, 3)), id);
}

TEST(Upgrades, OnePastItsTimeLimitIsRolledBack) {
  Notes<std::string> notes;
  FeederSpout feeder({"n"});
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", quiet(), version("old", feeder, notes));
  cluster.submitTopology("t", quiet().put(keys::kUpgrade, true).put(keys::kUpgradeTtl, 5000),
                         version("new", feeder, notes));
  cluster.advanceClusterTime(5s);
  feeder.feed({0});
  cluster.waitForIdle();
  EXPECT_THAT(notes.items(), ElementsAre("old"));
}

TEST_P(Operations, WorkerHooksSurroundTheTasksAndADeadWorkerGetsNoCleanup) {
  struct Hook : BaseWorkerHook {
    Notes<std::string>* notes = nullptr;
    void start(const Config&, const WorkerContext& context) override {
      notes->add("start " + listOf(context.tasks).toString());
    }
    void shutdown() override { notes->add("shutdown"); }
  } hook;
  hook.notes = &notes;
  Bolt bolt = sink();
  bolt.onPrepare = [this](Bolt&) { notes.add("prepare"); };
  bolt.onCleanup = [this](Bolt&) { notes.add("cleanup"); };
  TopologyBuilder builder = pair(numbers(1), bolt);
  builder.addWorkerHook(hook);
  complete(builder);
  cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id);
  cluster.killTopology("t");
  EXPECT_THAT(notes.items(),
              ElementsAre("start [1, 2, 3]", "prepare", "start [1, 2, 3]", "prepare", "cleanup", "shutdown"));
}

TEST(Workers, RestartOnErrorBacksOff) {
  Notes<std::int64_t> starts;
  Bolt broken = sink();
  broken.onPrepare = [&](Bolt&) {
    starts.add(teacup::now().time_since_epoch() / 1ms);
    if (starts.items().size() < 4) throw Error("not yet");
  };
  completeTopology(pair(numbers(1), broken).createTopology(), {.conf = quiet().put(keys::kOnError, "restart")});
  EXPECT_THAT(starts.items(), ElementsAre(0, 100, 300, 700));
}

TEST(Workers, AnOpaqueValueCannotLeaveItsWorker) {
  const TopologyBuilder builder = pair(FixedTupleSpout({"n"}, {{Value::opaque(std::make_shared<int>())}}), sink());
  EXPECT_EQ(completeTopology(builder.createTopology()).acked("spout").size(), 1);
  EXPECT_THAT(failureOf(builder, workers(2)),
              HasSubstr("field \"n\" of stream \"default\" of \"spout\" holds an opaque object"));
  EXPECT_THAT(failureOf(builder, quiet().put(keys::kAlwaysSerialize, true)), HasSubstr("always.try.serialize"));
  const Counts sent = completeTopology(pair(numbers(10), sink(), 2).createTopology(), {.conf = workers(2)})
                          .info()
                          .countsOf("spout");
  EXPECT_EQ(std::pair(sent.transferred, sent.crossWorker), std::pair(10UL, 5UL));
}

}  // namespace
}  // namespace teacup::tests
