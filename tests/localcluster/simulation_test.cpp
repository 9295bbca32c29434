#include <teacup/values/java_hash.hpp>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

std::string traceOf(const Simulation& simulation) {
  TopologyBuilder builder = pair(numbers(20), relay(), 3);
  builder.setBolt("last", sink(), 2).noneGrouping("bolt");
  LocalCluster cluster{simulation};
  cluster.submitTopology("t", quiet().setNumWorkers(2), builder.createTopology());
  cluster.awaitCompletion("t");
  std::string trace;
  for (const TraceEvent& event : cluster.events("t"))
    trace += text::cat(event.time.time_since_epoch().count(), " ", event.text, "\n");
  return trace;
}

// The number is the same for g++ and clang, optimized or not. If it changes, so does what a stored seed means.
TEST(Simulator, ASeedGivesTheSameEventsInEveryBuild) {
  const std::vector<Fault> faults{Fault::delay("", "", 1s, 0.1), Fault::drop("", "", 0.05),
                                  Fault::crash("last", 0.1)};
  EXPECT_EQ(javaHashCode(Value(traceOf({.seed = 7, .faults = faults}))), 303539994);
  EXPECT_NE(traceOf({.seed = 7}), traceOf({.seed = 8}));
}

TEST(Simulator, SeedsReachEveryInterleavingOfTwoSenders) {
  std::set<std::vector<Values>> orders;
  TopologyBuilder builder;
  builder.setSpout("a", FixedTupleSpout({"n"}, {{"a1"}, {"a2"}, {"a3"}}));
  builder.setSpout("b", FixedTupleSpout({"n"}, {{"b1"}, {"b2"}}));
  builder.setBolt("both", relay()).globalGrouping("a").globalGrouping("b");
  for (std::uint64_t seed = 0; seed < 200; ++seed)
    orders.insert(completeTopology(builder.createTopology(), {.seed = seed}).readTuples("both"));
  EXPECT_EQ(orders.size(), 10);
}

TEST(Simulator, QueuesAndTreesCanBeSeenBetweenSteps) {
  FeederSpout feeder({"n"});
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", {}, pair(feeder, sink()).createTopology());
  cluster.waitForIdle();
  EXPECT_FALSE(cluster.step());
  feeder.feed({"x"}, 9);
  EXPECT_TRUE(cluster.step());
  EXPECT_EQ(cluster.queuedTuples("t", 2).at(0).values, Values{"x"});
  EXPECT_THAT(cluster.pendingTrees("t").at(0).reason, HasSubstr("is still queued for bolt \"bolt\""));
  EXPECT_TRUE(cluster.runUntil([&] { return !feeder.acked().empty(); }));
  EXPECT_THAT(cluster.pendingTrees("t"), IsEmpty());
  EXPECT_EQ(cluster.now(), TimePoint());
}

TEST(Simulator, AnEndlessOrStuckTopologyGetsAReport) {
  LocalCluster cluster{Simulation{.stepLimit = 500}};
  cluster.submitTopology("stuck", {}, pair(FeederSpout({"n"}), sink()).createTopology());
  EXPECT_THAT(thrown<TopologyStalledException>([&] { cluster.awaitCompletion("stuck"); }),
              HasSubstr("(task 3) has not called finish()"));
  TopologyBuilder round = pair(numbers(1), relay());
  round.setBolt("round", relay()).shuffleGrouping("bolt").shuffleGrouping("round");
  cluster.submitTopology("endless", {}, round.createTopology());
  EXPECT_THAT(thrown<TopologyStalledException>([&] { cluster.waitForIdle(); }),
              AllOf(HasSubstr("limit of 500 steps"), HasSubstr("\"round\"")));
  cluster.killTopology("endless");
}

TEST(Simulator, TimeThatPassesWhileTasksWorkBringsTicksAmidTuplesButNoTimeouts) {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(500));
  builder.setBolt("bolt", basicBolt({"tick"}, [](const Tuple& input, auto& out) { out.emit({input.isTick()}); }))
      .shuffleGrouping("spout")
      .addConfiguration(keys::kTickFrequency, 1);
  const auto under = [&](Duration busyTime) {
    const auto result = completeTopology(builder.createTopology(), {.tuning = {.busyTime = busyTime}});
    EXPECT_EQ(result.acked("spout").size(), 500);
    const std::vector<Values> inputs = result.readTuples("bolt");
    EXPECT_EQ(inputs.back(), Values{false});
    return std::ranges::count(inputs, Values{true});
  };
  EXPECT_EQ(under({}), 0);
  EXPECT_GE(under(20ms), 2);
  EXPECT_GE(under(1h), 1);
}

TEST(Simulator, TimeThatPassesWhileTasksWorkStopsAtTheEndOfAWait) {
  LocalCluster cluster{Simulation{.tuning = {.busyTime = 1s}}};
  cluster.submitTopology("t", {}, pair(numbers(100), sink()).createTopology());
  const TimePoint before = cluster.now();
  cluster.advanceClusterTime(10ms);
  EXPECT_EQ(cluster.now() - before, 10ms);
}

TEST(Simulator, EachKindOfFaultDoesWhatItSays) {
  const auto under = [](const Fault& fault) {
    return completeTopology(pair(numbers(3), relay()).createTopology(), {.conf = quiet(), .faults = {fault}});
  };
  EXPECT_THAT(under(Fault::drop("spout", "bolt", 1, 1)).failed("spout"), ElementsAre(0));
  EXPECT_THAT(under(Fault::duplicate("spout", "bolt", 1, 1)).readTuples("bolt"), TuplesAre({{0}, {0}, {1}, {2}}));
  const auto delayed = under(Fault::delay("spout", "bolt", 5s, 1, 1));
  EXPECT_THAT(delayed.readTuples("bolt"), TuplesAre({{0}, {1}, {2}}));
  EXPECT_EQ(delayed.info().uptime, 5s);
  EXPECT_EQ(under(Fault::crash("bolt", 1)).info().tasks[1].starts, 2);
  EXPECT_EQ(under(Fault::killSupervisor("bolt", 1)).info().workers[0].supervisor, "supervisor-2");
  EXPECT_THAT(thrown([&] { under(Fault::crash("blot", 1)); }), HasSubstr("did you mean \"bolt\""));
}

TEST(Explanations, TheClassicMistakesAreWarnedOfInBothModes) {
  for (const bool realThreads : {false, true}) {
    const auto warningsOf = [&](const Bolt::Execute& mistake) {
      TopologyBuilder builder = pair(numbers(2), Bolt({"n"}, mistake));
      builder.setBolt("last", sink()).shuffleGrouping("bolt");
      return completeTopology(builder.createTopology(),
                              {.conf = quiet().put(keys::kExplain, true), .realThreads = realThreads})
          .warnings();
    };
    EXPECT_THAT(warningsOf([](const Tuple& in, OutputCollector& out) { out.ack(in), out.ack(in); }),
                ElementsAre(HasSubstr("twice")));
    EXPECT_THAT(warningsOf([](const Tuple& in, OutputCollector& out) { out.fail(in), out.ack(in); }),
                ElementsAre(HasSubstr("after failing it")));
    EXPECT_THAT(warningsOf([](const Tuple& in, OutputCollector& out) { out.ack(in), out.emit(in, {1}); }),
                ElementsAre(HasSubstr("already acked")));
    EXPECT_THAT(warningsOf([](const Tuple& in, OutputCollector& out) { out.emit({1}), out.ack(in); }),
                ElementsAre(HasSubstr("never anchors")));
    EXPECT_THAT(warningsOf(relay().onExecute), IsEmpty());
  }
}

TEST(Explanations, ALineageLeadsBackToTheSpout) {
  const auto result = completeTopology(pair(numbers(1), relay()).createTopology());
  EXPECT_EQ(
      result.lineage(result.captured("bolt")[0]),
      "[0], emitted by bolt \"bolt\" (task 2)\n  from [0], emitted by spout \"spout\" (task 3) as message 0\n");
}

}  // namespace
}  // namespace teacup::tests
