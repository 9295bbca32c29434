#include <teacup/cluster/replay.hpp>
#include <teacup/values/java_hash.hpp>
#include <teacup/values/json.hpp>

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

TEST(ReplayFiles, Version1RepeatsItsFailure) {
  const auto [topology, run, check] = gallery::doubleCountOnReplay(false);
  const auto found =
      testkit::findFailure(topology, run, check, {.replayFrom = TEACUP_ROOT "/tests/data/replay-v1.json"});
  ASSERT_TRUE(found);
  EXPECT_THAT(found->report, HasSubstr("is dropped on its way"));
}

// Release 2294e33 wrote these, and gave these traces for them. Those with tiny queues depend on its flow control.
TEST(ReplayFiles, EachOfVersion1GivesTheEventsThatItGaveThen) {
  const std::string folder = TEACUP_ROOT "/tests/data/replays-v1/";
  const Value traces = parseJson(readTextFile(folder + "traces.json", 1 << 20));
  ASSERT_EQ(traces.asMap().size(), 2 * gallery::kExhibits.size());
  for (const auto& [file, recorded] : traces.asMap()) {
    SCOPED_TRACE(file);
    auto [topology, run, check] = gallery::kExhibits.at(file.substr(0, file.find_first_of("-.")))(false);
    run.conf = loadReplay(folder + file).submissions.at(0).conf;
    const auto found = testkit::findFailure(topology, run, check, {.replayFrom = folder + file});
    ASSERT_TRUE(found);
    std::string trace;
    for (const TraceEvent& event : found->trace) trace += event.text + "\n";
    EXPECT_EQ(found->message, recorded["failure"].asString());
    EXPECT_EQ(javaHashCode(Value(trace)), recorded["hash"].asLong()) << trace;
  }
}

TEST(ReplayFiles, OneOfVersion1KeepsItsOrderAcrossARebalance) {
  std::string order;
  const auto first = [&](const Tuple& input, BasicOutputCollector& out) {
    order += text::cat("a", input.getLong(0), " ");
    for (const int more : {0, 100}) out.emit({input.getLong(0) + more});
  };
  const auto second = [&](const Tuple& input, auto&) { order += text::cat("b", input.getLong(0), " "); };
  TopologyBuilder builder;
  builder.setSpout("s", FixedTupleSpout({"n"}, {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}, true));
  builder.setBolt("a", basicBolt({"n"}, first), 2).setNumTasks(3).shuffleGrouping("s");
  builder.setBolt("b", basicBolt({}, second)).setNumTasks(2).fieldsGrouping("a", {"n"});
  LocalCluster cluster(loadReplay(TEACUP_ROOT "/tests/data/replays-v1/Rebalance.json").simulation);
  cluster.submitTopology("t", tinyQueues().setNumWorkers(2), builder.createTopology());
  for (int step = 0; step < 22; ++step) cluster.step();
  cluster.rebalance("t", {.wait_secs = 0, .num_executors = {{"a", 1}, {"b", 2}}});
  cluster.awaitCompletion("t");
  EXPECT_EQ(order, "a1 b1 b101 a0 b0 b100 a2 a3 b2 b102 b3 b103 a6 a4 b4 b6 b106 b104 a7 a5 b7 b107 b5 b105 ");
}

/// It takes each tuple of a run for the only one.
testkit::Test testThatFailsOnlyInRuns() {
  struct FirstOfEachRun : BaseBasicBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
    void execute(const Tuple&, BasicOutputCollector&) override {}
    void executeRun(TupleRun& run, OutputCollector& out) override { out.emit(run.takeAll().front().getValues()); }
  };
  return [](testkit::Trial& trial) {
    const auto result = trial.completeTopology(pair(numbers(6, false), FirstOfEachRun()).createTopology());
    testkit::require(result.readTuples("bolt").size() == 6, "a tuple is missing");
  };
}

TEST(Explore, FindsWhatOnlyBatchesShowAndItsFileRepeatsIt) {
  const TemporaryFolder folder;
  const testkit::Test test = testThatFailsOnlyInRuns();
  EXPECT_FALSE(testkit::findFailure(test, {.schedules = 100, .variesEngine = false}));
  const auto found = testkit::findFailure(test, {.replayFile = folder.path("r.json")});
  ASSERT_TRUE(found);
  EXPECT_THAT(found->report, HasSubstr("engine: batches of up to"));
  EXPECT_EQ(testkit::findFailure(test, {.replayFrom = found->replayFile}).value().trace, found->trace);
}

TEST(ReplayFiles, Version2RepeatsItsFailure) {
  EXPECT_EQ(
      testkit::findFailure(testThatFailsOnlyInRuns(), {.replayFrom = TEACUP_ROOT "/tests/data/replay-v2.json"})
          .value()
          .message,
      "a tuple is missing");
}

TEST(ReplayFiles, ADamagedNewerOrForeignOneIsRefused) {
  const TemporaryFolder folder;
  const std::string path = TEACUP_ROOT "/tests/data/replay-v1.json", good = readTextFile(path, 1 << 20);
  const auto refusal = [&](const std::string& from, const std::string& to) {
    return thrown(
        [&] { loadReplay(folder.write("r.json", std::string(good).replace(good.find(from), from.size(), to))); });
  };
  EXPECT_THAT(refusal("\"choices\":[", "\"choices\":[1,"), HasSubstr("is damaged"));
  EXPECT_THAT(refusal("\"choices\":[", ""), HasSubstr("is damaged"));
  EXPECT_THAT(refusal("\"version\":1", "\"version\":3"), HasSubstr("reads up to version 2"));
  const gallery::Exhibit other = gallery::staleWrite(false);
  EXPECT_THAT(thrown([&] { testkit::explore(other.topology, other.run, other.check, {.replayFrom = path}); }),
              HasSubstr("is from another topology"));
}

}  // namespace
}  // namespace teacup::tests
