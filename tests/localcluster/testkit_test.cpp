#include <teacup/cluster/replay.hpp>
#include <teacup/values/java_hash.hpp>
#include <teacup/values/json.hpp>

#include <boost/fiber/mutex.hpp>

#include "examples/tests/gallery.hpp"
#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEST(CompleteTopology, OnThreadsCapturesEveryUnanchoredTuple) {
  TopologyBuilder builder =
      pair(numbers(3000, false),
           Bolt({"n"}, [](const Tuple& in, OutputCollector& out) { out.emit(in.getValues()); }), 3);
  builder.setBolt("last", relay(), 2).shuffleGrouping("bolt");
  EXPECT_EQ(completeTopology(builder.createTopology(), {.realThreads = true}).readTuples("last").size(), 3000);
}

TEST(CompleteTopology, AMockedSourceMustFit) {
  const StormTopology topology = pair(endless(), relay()).createTopology();
  EXPECT_THAT(
      completeTopology(topology, {.mockedSources = {{"spout", {{"a b"}, {"c"}}}}, .seed = 7}).readTuples("bolt"),
      TuplesAre({{"a b"}, {"c"}}));
  EXPECT_THAT(thrown([&] {
                completeTopology(topology, {.mockedSources = {{"bolt", {{1}}}}});
              }),
              HasSubstr("\"bolt\" names no spout"));
  EXPECT_THAT(thrown([&] {
                completeTopology(topology, {.mockedSources = {{"spout", {{1, 2}}}}});
              }),
              HasSubstr("with 2 values, but stream \"default\" has 1 field"));
}

TEST(Matchers, SayWhatIsMissingAndWhatIsExtra) {
  testing::StringMatchResultListener why;
  EXPECT_FALSE(
      testing::ExplainMatchResult(UnorderedTuplesAre({{"a"}, {"a"}}), std::vector<Values>{{"b"}, {"a"}}, &why));
  EXPECT_EQ(why.str(), "\nmissing (1): [\"a\"]\nextra (1): [\"b\"]\n");
  EXPECT_THAT(testkit::tupleDifference({{1}, {2}}, {{2}, {1}}, true), HasSubstr("order differs at index 0"));
}

/// It acks at once, and at each tick emits how many tuples it has had.
TopologyBuilder countOnTicks() {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(3));
  builder
      .setBolt("bolt", Bolt({"n"},
                            [seen = 0](const Tuple& in, OutputCollector& out) mutable {
                              in.isTick() ? static_cast<void>(out.emit({seen})) : static_cast<void>(++seen);
                              out.ack(in);
                            }))
      .shuffleGrouping("spout")
      .addConfiguration(keys::kTickFrequency, 2);
  return builder;
}

TEST(CompleteTopology, RunsOnForAJobThatEmitsOnTicks) {
  const StormTopology topology = countOnTicks().createTopology();
  EXPECT_THAT(completeTopology(topology).readTuples("bolt"), IsEmpty());
  EXPECT_THAT(completeTopology(topology, {.runOn = 5s}).readTuples("bolt"), TuplesAre({{3}, {3}}));
  testkit::explore(topology, {.runOn = 2s},
                   [](const auto& result) { EXPECT_THAT(result.readTuples("bolt"), TuplesAre({{3}})); },
                   {.schedules = 50});
}

StormTopology throwsAtTenSeconds() {
  Bolt bolt = sink();
  bolt.onPrepare = [](Bolt& self) { self.context->schedule(10s, [] { throw Error("out of tea"); }); };
  return pair(numbers(1), bolt).createTopology();
}

TEST(Explore, ATimerThatThrowsIsAnEventWithItsTime) {
  const TemporaryFolder folder;
  const auto found = testkit::findFailure(throwsAtTenSeconds(), {.runOn = 20s}, [](const auto&) {},
                                          {.replayFile = folder.path("r.json")});
  ASSERT_TRUE(found);
  EXPECT_THAT(found->report, AllOf(HasSubstr("[10000 ms] bolt \"bolt\" (task 2) runs a timer"),
                                   HasSubstr("[10000 ms] bolt \"bolt\" (task 2) has an error: out of tea")));
}

TEST(Explore, TimersThatNeverRanAreListed) {
  const TemporaryFolder folder;
  const std::string pending = "bolt \"bolt\" (task 2) has 1 timer pending, due in 7000 ms";
  EXPECT_THAT(completeTopology(throwsAtTenSeconds(), {.runOn = 3s}).pendingTimers(), ElementsAre(pending));
  EXPECT_THAT(completeTopology(countOnTicks().createTopology()).pendingTimers(), IsEmpty());
  const auto found =
      testkit::findFailure(throwsAtTenSeconds(), {.runOn = 3s}, [](const auto&) { throw Error("no"); },
                           {.replayFile = folder.path("r.json")});
  EXPECT_THAT(found.value().report, HasSubstr("note: " + pending));
}

/// The two tasks of "bolt" take two mutexes in opposite orders. Ticks, or else the reminders of exactly once, keep
/// the simulation going.
std::string firstLineOfADeadlock(bool exactlyOnce) {
  const auto locks = std::make_shared<std::array<boost::fibers::mutex, 2>>();
  const Bolt locking({"n"}, [locks](const Tuple& input, OutputCollector& out) {
    const auto first = static_cast<std::size_t>(input.getLong(0));
    const std::scoped_lock outer((*locks)[first]);
    teacup::sleep(1ms);
    const std::scoped_lock inner((*locks)[1 - first]);
    out.ack(input);
  });
  TopologyBuilder builder = pair(FixedTupleSpout({"n"}, {{0}, {1}}), locking, 2);
  if (exactlyOnce) {
    builder.setBolt("last", Tally()).shuffleGrouping("bolt");
    builder.conf().put(keys::kGuarantee, "exactly-once");
  } else {
    builder.setBolt("last", sink()).shuffleGrouping("bolt").addConfiguration(keys::kTickFrequency, 1);
  }
  LocalCluster cluster{Simulation{.stepLimit = 2000}};
  const std::string report = thrown<TopologyStalledException>(
      [&] { completeTopology(cluster, builder.createTopology(), {.conf = quiet()}); });
  return report.substr(0, report.find('\n'));
}

TEST(CompleteTopology, AtTheStepLimitTheFirstLineNamesTheTasksThatWaitInsideBoostFiber) {
  for (const bool exactlyOnce : {false, true}) {
    EXPECT_THAT(
        firstLineOfADeadlock(exactlyOnce),
        AllOf(HasSubstr("limit of 2000 steps, with 2 tasks waiting inside Boost.Fiber"),
              testing::ContainsRegex("bolt \"bolt\" .*, bolt \"bolt\" "), testing::Not(HasSubstr("\"last\""))))
        << "exactly once: " << exactlyOnce;
  }
}

TEST(Explore, ATopologyCannotEndItsOwnDryRun) {
  TopologyBuilder builder = pair(numbers(1), sink());
  builder.conf().put(keys::kDryRun, false);
  const auto submit = [&](testkit::Trial& trial) {
    trial.cluster().submitTopology("t", {}, builder.createTopology());
    EXPECT_EQ(trial.cluster().getTopologyInfo("t").conf.get(keys::kDryRun), Value(true));
  };
  testkit::explore(submit, {.schedules = 1});

  builder.setBolt("own", sink()).shuffleGrouping("spout").addConfiguration(keys::kDryRun, false);
  EXPECT_THAT(thrown([&] { completeTopology(builder.createTopology()); }), HasSubstr("only a whole topology"));
}

TEACUP_IN_BOTH_MODES(DrivenCluster);

TEST_P(DrivenCluster, GivesTheTuplesSoFar) {
  FeederSpout feeder({"n"});
  cluster.submitTopology("t", quiet().put(keys::kExplain, true).put(keys::kExplainLimit, 100),
                         pair(feeder, relay()).createTopology());
  std::vector<Values> expected;
  for (const int n : {7, 8}) {
    feeder.feed({n});
    cluster.waitForIdle();
    expected.push_back({n});
    EXPECT_THAT(cluster.readTuples("t", "bolt"), TuplesAre(expected));
  }
  EXPECT_THAT(cluster.readTuples("t", "bolt", "side"), IsEmpty());
  EXPECT_THAT(thrown([&] { cluster.readTuples("t", "blot"); }), HasSubstr("did you mean \"bolt\""));
  for (int n = 0; n < 100; ++n) feeder.feed({n});
  cluster.waitForIdle();
  EXPECT_THAT(thrown([&] { cluster.readTuples("t", "bolt"); }), HasSubstr("has forgotten its first tuples"));
}

TEST(Explore, NoticesAComponentThatIsNotDeterministic) {
  int hidden = 0;
  const auto found = testkit::findFailure(
      pair(numbers(1), basicBolt({"n"}, [&](const Tuple&, auto& out) { out.emit({++hidden}); })).createTopology(),
      {}, [](const auto&) {});
  ASSERT_TRUE(found);
  EXPECT_THAT(found->report,
              AllOf(HasSubstr("not deterministic"), HasSubstr("once: bolt \"bolt\" (task 2) emits [1]")));
}

TEST(Explore, CatchesExpectAndLeavesFixedExpectationsTheirInputs) {
  const TemporaryFolder folder;
  const auto found =
      testkit::findFailure(gallery::staleWrite(false).topology, {.mockedSources = {{"in", {{"a", 1}, {"a", 2}}}}},
                           [](const auto& result) {
                             EXPECT_THAT(result.readTuples("write"), TuplesAre({{"a", 1}, {"a", 2}}));
                           },
                           {.replayFile = folder.path("r.json")});
  ASSERT_TRUE(found);
  EXPECT_THAT(found->report,
              AllOf(HasSubstr("the order differs"), HasSubstr(text::cat("TEACUP_SEED=", found->seed))));
}

}  // namespace
}  // namespace teacup::tests
