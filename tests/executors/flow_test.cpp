#include <latch>
#include <thread>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(Flow);

TEST_P(Flow, ACycleWithTinyQueuesFinishesEveryRound) {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(100));
  builder
      .setBolt("a",
               Bolt({"round"},
                    [](const Tuple& input, OutputCollector& out) {
                      const std::int64_t round = input.getSourceComponent() == "spout" ? 0 : input.getLong(0) + 1;
                      out.emit(round < 50 ? "default" : "side", input, {round});
                      out.ack(input);
                    }),
               2)
      .shuffleGrouping("spout")
      .shuffleGrouping("b");
  builder.setBolt("b", relay(), 2).shuffleGrouping("a");
  builder.setBolt("done", sink()).shuffleGrouping("a", "side");
  complete(builder, tinyQueues());
  EXPECT_EQ(countsOf("b").executed, 5000);
  EXPECT_EQ(countsOf("done").executed, 100);
  EXPECT_EQ(countsOf("spout").acked, 100);
}

TEST_P(Flow, ACycleThatGrowsWithoutEndFailsByName) {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(1, false));
  builder.setBolt("echo", Bolt({"n"}, [](const Tuple&, OutputCollector& out) { out.emit({0}), out.emit({0}); }))
      .shuffleGrouping("spout")
      .shuffleGrouping("echo");
  EXPECT_THAT(
      thrown<TopologyFailedException>([&] { complete(builder, tinyQueues().put(keys::kCycleLimit, 1000)); }),
      HasSubstr(R"(cycle through ["echo"] grows)"));
}

TEST_P(Flow, ASpoutThatFillsAQueueAsItFallsIdleIsPolledAgain) {
  const Spout stutter([calls = 0](SpoutOutputCollector& out) mutable {
    if (++calls > 20) return out.finish();
    if (calls % 2 == 1) out.emit({calls});
  });
  complete(pair(stutter, sink()), quiet().put(keys::kReceiveBuffer, 1));
  EXPECT_EQ(countsOf("bolt").executed, 10);
}

TEST_P(Flow, OneCallMayEmitFarPastTheCap) {
  const Spout flood([](SpoutOutputCollector& out) {
    for (int n = 0; n < 5000; ++n) out.emit({n});
    out.finish();
  });
  complete(pair(flood, Bolt({"n"},
                            [this, next = 0](const Tuple& input, OutputCollector&) mutable {
                              if (input.getLong(0) != next++ || (next % 100 == 0 && countsOf("bolt").queued > 200))
                                notes.add("out of order, or unbounded");
                            })),
           tinyQueues().put(keys::kEmitCap, 100));
  EXPECT_EQ(countsOf("bolt").executed, 5000);
  EXPECT_THAT(notes.items(), IsEmpty());
}

TEST_P(Flow, LargeTuplesAndKeptCopiesOutliveTheCluster) {
  std::vector<std::string> names(1000);
  Values wide;
  for (std::string& name : names) wide.push_back(name = text::cat(std::string(30, 'f'), wide.size()));
  std::vector<Tuple> kept;
  complete(pair(FixedTupleSpout(Fields(names), {wide}),
                basicBolt({}, [&](const Tuple& input, auto&) { kept.push_back(input); })));
  cluster.shutdown();
  EXPECT_EQ(kept.at(0).getValues(), wide);
  EXPECT_EQ(kept.at(0).getSourceComponent(), "spout");
}

TEST_P(Flow, FibersThatSleepInsideCatchKeepTheirOwnExceptions) {
  complete(pair(numbers(40),
                basicBolt({},
                          [this](const Tuple& input, auto&) {
                            try {
                              throw Error(input.toString());
                            } catch (const Error&) {
                              teacup::sleep(10us);
                              if (messageOf(std::current_exception()) != input.toString())
                                notes.add("another fiber's exception");
                            }
                          }),
                8),
           quiet().put(keys::kThreads, 1));
  EXPECT_EQ(countsOf("bolt").acked, 40);
  EXPECT_THAT(notes.items(), IsEmpty());
}

TEST(Backpressure, StopsTheSpoutButNotTheTicks) {
  Notes<TimePoint> ticks;
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(INT64_MAX, false));
  builder
      .setBolt("slow",
               basicBolt({}, [&](const Tuple& input,
                                 auto&) { input.isTick() ? ticks.add(teacup::now()) : teacup::sleep(2500ms); }))
      .shuffleGrouping("spout")
      .addConfiguration(keys::kTickFrequency, 1);
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", tinyQueues(), builder.createTopology());
  cluster.advanceClusterTime(100s);
  const std::vector<TimePoint> times = ticks.items();
  EXPECT_GT(times.size(), 10);
  EXPECT_EQ(std::set(times.begin(), times.end()).size(), times.size()) << "missed ticks piled up";
  EXPECT_LE(cluster.getTopologyInfo("t").countsOf("spout").emitted, 44);
}

TEST(Threads, ATrickleIsNotHeldBackByASpoutThatBlocks) {
  std::latch arrived(1);
  TopologyBuilder builder;
  builder
      .setSpout("spout", Spout([&](SpoutOutputCollector& out) {
                  out.emit({1});
                  arrived.wait();
                  out.finish();
                }))
      .addConfiguration(keys::kDedicatedThread, true);
  builder.setBolt("bolt", basicBolt({}, [&](const Tuple&, auto&) { arrived.count_down(); }))
      .shuffleGrouping("spout");
  EXPECT_EQ(
      completeTopology(builder.createTopology(), {.conf = Config().put(keys::kThreads, 1), .realThreads = true})
          .readTuples("spout")
          .size(),
      1);
}

TEST(Threads, CollectorsWorkFromAThreadOfTheUsersOwn) {
  Notes<Tuple> inputs;
  Notes<OutputCollector*> collector;
  Notes<std::int64_t> arrived;
  Bolt handOver({"n"}, [&](const Tuple& input, OutputCollector&) { inputs.add(input); });
  handOver.onPrepare = [&](Bolt& self) { collector.add(self.out); };
  TopologyBuilder builder = pair(numbers(300), handOver);
  builder.setBolt("last", basicBolt({}, [&](const Tuple& input, auto&) { arrived.add(input.getLong(0)); }))
      .shuffleGrouping("bolt");
  LocalCluster cluster;
  cluster.submitTopology("t", tinyQueues().put(keys::kEmitCap, 10), builder.createTopology());
  OutputCollector& out = *collector.items(1)[0];
  for (const Tuple& input : inputs.items(300)) {
    EXPECT_EQ(out.emit(input, input.getValues()).size(), 1);
    out.ack(input);
  }
  EXPECT_THROW(out.emit("nowhere", {1}), Error);
  cluster.awaitCompletion("t");
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("spout").acked, 300);
  EXPECT_TRUE(std::ranges::is_sorted(arrived.items(300)));
}

TEST(Logs, AreQuietUnlessDebugIsOn) {
  const auto logWith = [](const Config& conf) {
    return logOf([&] { completeTopology(pair(numbers(1), sink()).createTopology(), {.conf = conf}); });
  };
  EXPECT_EQ(logWith({}), "");
  EXPECT_THAT(logWith(Config().setDebug(true)),
              AllOf(HasSubstr("spout \"spout\" (task 3) emits [0]"), HasSubstr("bolt \"bolt\" (task 2) acks [0]")));
}

}  // namespace
}  // namespace teacup::tests
