#include <teacup/cluster/replay.hpp>
#include <teacup/values/json.hpp>

#include "examples/tests/gallery.hpp"
#include "examples/tests/gallery_of_state_and_time.hpp"
#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

/// The file is named after an exhibit of the gallery.
testkit::Counterexample failureFrom(const std::filesystem::path& file, const TemporaryFolder& folder) {
  const std::string name = file.filename();
  auto [topology, run, check] = gallery::kExhibits.at(name.substr(0, name.find_first_of("-.")))(false);
  run.conf = loadReplay(file).submissions.at(0).conf;
  return testkit::findFailure(topology, run, check, {.replayFile = folder.path("r.json"), .replayFrom = file})
      .value();
}

TEST(ReplayFiles, Version1RepeatsItsFailure) {
  const auto [topology, run, check] = gallery::doubleCountOnReplay(false);
  const auto found =
      testkit::findFailure(topology, run, check, {.replayFrom = TEACUP_ROOT "/tests/data/replay-v1.json"});
  ASSERT_TRUE(found);
  EXPECT_THAT(found->report, HasSubstr("is dropped on its way"));
}

// Each folder has the files that one release wrote for the gallery, and the failures that it reported. Those of
// version 1 with tiny queues were made under a flow control that is gone.
TEST(ReplayFiles, EachStoredOneGivesTheFailureThatItGaveThen) {
  const TemporaryFolder folder;
  for (const std::string version : {"1", "2", "3"}) {
    const std::filesystem::path stored = TEACUP_ROOT "/tests/data/replays-v" + version;
    const Value failures = parseJson(readTextFile(stored / "failures.json", 1 << 20));
    ASSERT_GE(failures.asMap().size(), gallery::kExhibits.size());
    for (const auto& [file, failure] : failures.asMap())
      EXPECT_EQ(failureFrom(stored / file, folder).message, failure.asString()) << stored / file;
  }
}

TEST(ReplayFiles, OneWithALifeGivesTheFailureThatItGaveThen) {
  const auto [topology, inputs] = gallery::furtherFiringAddedTwice(false);
  const auto found = testkit::findInconsistency(topology, {.generatedSources = inputs},
                                                {.replayFrom = TEACUP_ROOT "/tests/data/replay-v4.json"});
  EXPECT_THAT(found.value().report, AllOf(HasSubstr("the replay of"), HasSubstr("the job is run again")));
}

TEST(ReplayFiles, AnOldOneIsReadWholeAndCanBeSavedAgain) {
  const TemporaryFolder folder;
  saveReplay(loadReplay(TEACUP_ROOT "/tests/data/replay-v1.json"), folder.path("again.json"));
  const Replay replay = loadReplay(folder.path("again.json"));
  EXPECT_EQ(replay.simulation.seed, 3U);
  EXPECT_EQ(replay.simulation.replay, (Schedule{std::vector<std::uint32_t>(19), {0}}));
  ASSERT_EQ(replay.simulation.faults.size(), 1U);
  EXPECT_EQ(replay.simulation.faults[0].to, "store");
  EXPECT_THAT(replay.sources.tuples.at({"in"}), TuplesAre({{"/", 3}}));
  EXPECT_THAT(replay.keptInputs.at("in/default"), ElementsAre(2U));
}

TEST(ReplayFiles, IfTheChoicesNoLongerFailTheKitSearchesFromTheInputsAndSaysSo) {
  const TemporaryFolder folder;
  Replay replay = loadReplay(TEACUP_ROOT "/tests/data/replay-v1.json");
  replay.simulation.replay->strikes = {1000};
  const std::string file = folder.path("DoubleCountOnReplay.json");
  saveReplay(replay, file);
  EXPECT_THAT(failureFrom(file, folder).report, AllOf(HasSubstr("the kit has searched from the file's inputs"),
                                                      HasSubstr("input of \"in\": [\"/\", 3]\n")));

  const auto [topology, run, check] = gallery::doubleCountOnReplay(false);
  EXPECT_THAT(logOf([&, &same = topology, &options = run] {
                testkit::explore(same, options, [](const auto&) {}, {.schedules = 5, .replayFrom = file});
              }),
              HasSubstr("All 5 schedules pass"));
}

/// Two tasks race to pass on 0 and 1. The test fails if `forbidden` arrives first.
testkit::Test raceThatForbids(std::int64_t forbidden) {
  return [forbidden](testkit::Trial& trial) {
    TopologyBuilder builder = pair(numbers(2), relay(), 2);
    builder.setBolt("last", relay()).globalGrouping("bolt");
    const auto result = trial.completeTopology(builder.createTopology());
    testkit::require(result.readTuples("last").at(0) != Values{forbidden}, "the wrong tuple came first");
  };
}

TEST(ReplayFiles, IfAllStepsFitButTheFailureHasMovedTheKitSearchesAndSaysSo) {
  const TemporaryFolder folder;
  const std::string file = folder.path("first.json");
  ASSERT_TRUE(testkit::findFailure(raceThatForbids(0), {.replayFile = file}));

  const auto found =
      testkit::findFailure(raceThatForbids(1), {.replayFile = folder.path("second.json"), .replayFrom = file});
  ASSERT_TRUE(found);
  EXPECT_THAT(found->report, AllOf(HasSubstr("the failure may only have moved to another schedule"),
                                   HasSubstr("the kit has searched from the file's inputs"),
                                   HasSubstr("the wrong tuple came first")));
}

TEST(ReplayFiles, OneWhoseBugIsFixedPassesAfterTheSearch) {
  const TemporaryFolder folder;
  const std::string file = folder.path("r.json");
  ASSERT_TRUE(testkit::findFailure(raceThatForbids(0), {.replayFile = file}));

  const testkit::Test fixed = raceThatForbids(2);
  EXPECT_THAT(logOf([&] { testkit::explore(fixed, {.schedules = 20, .replayFrom = file}); }),
              AllOf(HasSubstr("may only have moved"), HasSubstr("All 20 schedules pass")));
}

/// Three senders race to one receiver, under faults. Two of them share an executor.
std::pair<std::vector<Values>, Schedule> raceUnder(Simulation simulation, const Config& conf, bool rebalances) {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(6));
  builder.setBolt("relay", relay(), 2).setNumTasks(3).shuffleGrouping("spout");
  builder.setBolt("last", relay()).globalGrouping("relay");
  simulation.faults = {Fault::drop("relay", "last", 0.2), Fault::duplicate("spout", "relay", 0.2)};
  LocalCluster cluster(std::move(simulation));
  cluster.submitTopology("t", quiet().putAll(conf), builder.createTopology());
  if (rebalances) {
    for (int step = 0; step < 12; ++step) cluster.step();
    cluster.rebalance("t", {.wait_secs = 0, .num_executors = {{"relay", 1}}});
  }
  cluster.awaitCompletion("t");
  return {cluster.readTuples("t", "last"), cluster.schedule()};
}

Simulation savedAndLoaded(Simulation simulation, const Schedule& schedule) {
  const TemporaryFolder folder;
  simulation.replay = schedule;
  saveReplay({simulation}, folder.path("r.json"));
  return loadReplay(folder.path("r.json")).simulation;
}

TEST(ReplayFiles, AScheduleByNameRepeatsEveryDecision) {
  forEachSeed(100, [](std::uint64_t seed) {
    Simulation simulation = variedSimulation(seed);
    simulation.tuning.unevenShuffles = seed % 2 == 0;
    const auto first = raceUnder(simulation, {}, true);
    EXPECT_EQ(raceUnder(savedAndLoaded(simulation, first.second), {}, true), first);
  });
}

// With another number of ackers, the tasks have other ids, there are other turns, and every numbered choice shifts.
TEST(ReplayFiles, AScheduleByNameKeepsTheUsersEventsWhenTheEngineTakesOtherSteps) {
  forEachSeed(100, [](std::uint64_t seed) {
    const Simulation simulation{.seed = seed, .tuning = {.unevenShuffles = true}};
    const auto [order, schedule] = raceUnder(simulation, Config().setNumAckers(1), false);
    for (const int ackers : {0, 3})
      EXPECT_EQ(raceUnder(savedAndLoaded(simulation, schedule), Config().setNumAckers(ackers), false).first, order);
  });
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
  EXPECT_THAT(refusal("\"version\":1", "\"version\":5"), HasSubstr("reads up to version 4"));
  const gallery::Exhibit other = gallery::staleWrite(false);
  EXPECT_THAT(thrown([&] { testkit::explore(other.topology, other.run, other.check, {.replayFrom = path}); }),
              HasSubstr("is from another topology"));
}

}  // namespace
}  // namespace teacup::tests
