// One way to emit and to ack, whoever calls and whoever watches; runs and chains.
#include <thread>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

Bolt failing() {
  return {{"n"}, [](const Tuple& input, OutputCollector& out) { out.fail(input); }};
}

struct AcksAndThenAnchors : BaseStatefulBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState&) override {}
  void execute(const Tuple& input) override {
    out->ack(input);
    out->emit(input, input.getValues());
  }
  OutputCollector* out = nullptr;
};

TEST(OneAckPath, AStatefulBoltsLateAnchorIsIgnoredEverywhereWithOneWarning) {
  TopologyBuilder builder = pair(numbers(10), AcksAndThenAnchors());
  builder.setBolt("last", failing()).shuffleGrouping("bolt");
  for (const bool simulated : {false, true}) {
    for (const bool explained : {false, true}) {
      LocalCluster cluster({.simulation = simulated ? std::optional(Simulation()) : std::nullopt});
      const std::string log = logOf([&] {
        cluster.submitTopology("t", Config().put(keys::kExplain, explained), builder.createTopology());
        cluster.awaitCompletion("t");
      });
      EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("spout").acked, 10);
      EXPECT_THAT(log, HasSubstr("which it has already acked or failed: emit before the ack"));
      EXPECT_EQ(std::ranges::count(log, '\n'), 1) << log;
    }
  }
}

TEST(ExternalCalls, TakeEffectInTheirOrder) {
  constexpr std::int64_t kTuples = 20'000;
  Notes<Tuple> inputs;
  Notes<OutputCollector*> collector;
  Notes<std::int64_t> arrived;
  Bolt handOver({"n"}, [&](const Tuple& input, OutputCollector&) { inputs.add(input); });
  handOver.onPrepare = [&](Bolt& self) { collector.add(self.out); };
  TopologyBuilder builder = pair(numbers(kTuples), handOver);
  builder
      .setBolt("last", Bolt({"n"},
                            [&](const Tuple& input, OutputCollector& out) {
                              arrived.add(input.getLong(0));
                              out.fail(input);
                            }))
      .shuffleGrouping("bolt");
  LocalCluster cluster;
  cluster.submitTopology("t", quiet().put(keys::kEnableTimeouts, false), builder.createTopology());
  OutputCollector& out = *collector.items(1)[0];
  for (const Tuple& input : inputs.items(kTuples)) {
    out.reportError("slow");
    out.emit(input, input.getValues());
    out.ack(input);
  }
  cluster.awaitCompletion("t");
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("spout").failed, kTuples);
  EXPECT_TRUE(std::ranges::is_sorted(arrived.items(kTuples)));
}

TEST(ExternalCalls, ACallThatJoinsTheEmittingThreadIsNoDeadlock) {
  const Bolt joining({"n"}, [](const Tuple&, OutputCollector& out) {
    std::jthread([&out] {
      for (int n = 0; n < 15; ++n) out.emit({n});
    }).join();
  });
  const auto result = completeTopology(pair(numbers(1, false), joining).createTopology(),
                                       {.conf = quiet().put(keys::kEmitCap, 10), .realThreads = true});
  EXPECT_EQ(result.readTuples("bolt").size(), 15);
}

TEST(ExternalCalls, ReachAHarnessToo) {
  testkit::BoltHarness harness(Bolt({"n"}, [](const Tuple& input, OutputCollector& out) {
    std::jthread([&] { out.emit({1}), out.ack(input); }).join();
  }));
  harness.execute(testkit::testTuple({0}));
  EXPECT_THAT(harness.readTuples(), TuplesAre({{1}}));
  EXPECT_EQ(harness.acked().size(), 1);
}

TEST(OneHost, AHarnessHasTheClustersRulesAndOneClock) {
  Bolt stamping({"n"}, [](const Tuple& input, OutputCollector& out) {
    out.emit({teacup::now().time_since_epoch() / 1s});
    out.ack(input);
    out.fail(input);
  });
  testkit::BoltHarness harness(stamping, Config().setTickTupleFreqSecs(2));
  harness.advanceTime(5s);
  const Tuple input = testkit::testTuple({0});
  harness.execute(input);
  harness.execute(input);
  EXPECT_THAT(harness.readTuples(), TuplesAre({{2}, {4}, {5}, {5}}));
  EXPECT_EQ(harness.acked().size(), 4);
  EXPECT_THAT(harness.failed(), IsEmpty());
}

TEACUP_IN_BOTH_MODES(DataPath);

TEST_P(DataPath, AViewOfAnyStringLastsAsLongAsACopyOfItsTuple) {
  const auto textOf = [](std::size_t n) { return std::string(n * 7, static_cast<char>('a' + n % 26)); };
  std::vector<std::pair<Tuple, std::string_view>> kept;
  complete(pair(Spout([&, n = std::size_t{0}](SpoutOutputCollector& out) mutable {
                  n == 700 ? out.finish() : static_cast<void>(out.emit({textOf(n++)}));
                }),
                basicBolt({}, [&, n = 0](const Tuple& input, auto&) mutable {
                  const std::string_view takenFirst = input.getString(0);
                  if (n++ % 3 == 0) kept.emplace_back(input, takenFirst);
                })));
  cluster.shutdown();
  ASSERT_EQ(kept.size(), 234);
  for (std::size_t i = 0; i < kept.size(); ++i) ASSERT_EQ(kept[i].second, textOf(i * 3));
}

struct RunBolt : BaseRichBolt {
  explicit RunBolt(std::function<void(TupleRun&, OutputCollector&)> function) : onRun(std::move(function)) {}
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void execute(const Tuple&) override { throw Error("execute was called"); }
  void executeRun(TupleRun& run) override { onRun(run, *out); }

  std::function<void(TupleRun&, OutputCollector&)> onRun;
  OutputCollector* out = nullptr;
};

const EngineTuning kBatched{
    .batchTuples = 16, .runCalls = 16, .turnRuns = 8, .batchAgeRuns = 100, .checksIdle = true};

TEST(Runs, WhatABoltLeavesOfARunIsOfferedAgain) {
  std::vector<std::int64_t> taken;
  std::size_t longest = 0;
  const RunBolt takingTwo([&](TupleRun& run, OutputCollector& out) {
    longest = std::max(longest, run.upcoming().size());
    for (int left = 2; left > 0; --left) {
      if (const Tuple* input = run.next()) taken.push_back(input->getLong(0)), out.ack(*input);
    }
  });
  const auto result = completeTopology(pair(numbers(200), takingTwo).createTopology(), {.tuning = kBatched});
  EXPECT_GT(longest, 2);
  EXPECT_EQ(taken.size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(taken));
  EXPECT_EQ(result.acked("spout").size(), 200);
  EXPECT_EQ(result.info().countsOf("bolt").executed, 200);
}

TEST(Runs, ABoltThatTakesNothingFailsInPlaceOfHanging) {
  EXPECT_THAT(failureOf(pair(numbers(1), RunBolt([](TupleRun&, OutputCollector&) {}))),
              HasSubstr("at least one tuple"));
}

TEST(Runs, AnExceptionNamesTheTupleAtHandAndNoLaterOneIsExecuted) {
  std::int64_t last = 0;
  const auto throwing = basicBolt({}, [&](const Tuple& input, auto&) {
    if ((last = input.getLong(0)) == 101) throw Error("no");
  });
  EXPECT_THAT(thrown<TopologyFailedException>([&] {
                completeTopology(pair(numbers(200), throwing).createTopology(),
                                 {.conf = quiet(), .tuning = kBatched});
              }),
              HasSubstr("while executing [101]"));
  EXPECT_EQ(last, 101);
}

TopologyBuilder chainOf(int tuples, const Bolt& middle) {
  TopologyBuilder builder;
  builder.setSpout("a", numbers(tuples));
  builder.setBolt("b", relay()).shuffleGrouping("a");
  builder.setBolt("c", middle).shuffleGrouping("b");
  builder.setBolt("d", sink()).shuffleGrouping("c");
  return builder;
}

const EngineTuning kChained{.chaining = true, .checksIdle = true};

TEST(Chains, ATupleGoesStraightDownAChainUnlessThatIsTurnedOff) {
  const auto mostQueued = [](const Config& conf) {
    std::uint64_t most = 0;
    FeederSpout feeder({"n"});
    StormTopology topology = chainOf(0, relay()).createTopology();
    topology.spouts.at("a").replaceInstances(componentObject(feeder).factory);
    LocalCluster cluster{Simulation{.tuning = kChained}};
    cluster.submitTopology("t", conf, topology);
    cluster.waitForIdle();
    for (int n = 0; n < 100; ++n) feeder.feed({n});
    while (cluster.step()) {
      const TopologyInfo info = cluster.getTopologyInfo("t");
      most = std::max(most, info.countsOf("b").queued + info.countsOf("c").queued + info.countsOf("d").queued);
    }
    EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("d").executed, 100);
    return most;
  };
  EXPECT_EQ(mostQueued({}), 1);
  EXPECT_GT(mostQueued(Config().put(keys::kChaining, false)), 1);
}

TEST(Chains, TheirTasksKeepTheirOwnFaults) {
  const auto crashed = completeTopology(chainOf(20, relay()).createTopology(),
                                        {.conf = quiet(), .faults = {Fault::crash("c", 0.5)}, .tuning = kChained});
  for (const TaskInfo& task : crashed.info().tasks) EXPECT_EQ(task.starts, task.component == "c" ? 2 : 1);
  EXPECT_THAT(crashed.failed("a"), testing::Not(IsEmpty()));
  const Bolt throwing({"n"}, [](const Tuple&, OutputCollector&) { throw Error("no"); });
  EXPECT_THAT(thrown<TopologyFailedException>([&] {
                completeTopology(chainOf(1, throwing).createTopology(), {.conf = quiet(), .tuning = kChained});
              }),
              HasSubstr(R"(bolt "c" (task 4) threw while executing [0])"));
}

TEST(Chains, ATaskThatWaitsDoesNotStopThoseBeforeIt) {
  LocalCluster cluster{Simulation{.tuning = kChained}};
  const Bolt waiting({"n"}, [](const Tuple&, OutputCollector&) { teacup::sleep(1h); });
  cluster.submitTopology("t", quiet(), chainOf(5, waiting).createTopology());
  cluster.waitForIdle();
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("b").executed, 5);
}

}  // namespace
}  // namespace teacup::tests
