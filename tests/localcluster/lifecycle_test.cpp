#include <malloc.h>

#include <thread>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(Lifecycle);

TopologyBuilder notingChain(Notes<std::string>& notes, Spout spout) {
  spout.onClose = [&] { notes.add("spout"); };
  Bolt noting = relay();
  noting.onCleanup = [&](Bolt& self) { notes.add(self.context->getThisComponentId()); };
  TopologyBuilder builder = pair(spout, noting, 2);
  builder.setBolt("after", noting).shuffleGrouping("bolt");
  return builder;
}

TEST_P(Lifecycle, KillDrainsAndCleansUpUpstreamFirst) {
  const testkit::AckTracker tracker;
  Notes<int> emitted;
  TopologyBuilder builder = notingChain(notes, Spout([&, next = 0](SpoutOutputCollector& out) mutable {
                                          out.emit({next}, next);
                                          emitted.add(next++);
                                        }));
  builder.addTaskHook(tracker);
  cluster.submitTopology("t", tinyQueues(), builder.createTopology());
  GetParam() ? cluster.runUntil([&] { return emitted.items().size() > 50; }) : emitted.items(50).empty();
  cluster.killTopology("t");
  EXPECT_EQ(tracker.acked().size(), emitted.items().size());
  EXPECT_THAT(notes.items(), ElementsAre("spout", "bolt", "bolt", "after"));
  EXPECT_THROW(cluster.getTopologyInfo("t"), NotAliveException);
}

TEST_P(Lifecycle, ShutdownUnderLoadRunsEachCleanupOnce) {
  TopologyBuilder builder = notingChain(notes, endless());
  builder
      .setBolt("asleep", basicBolt({},
                                   [](const Tuple&, auto&) {
                                     while (true) teacup::sleep(24h);
                                   }))
      .shuffleGrouping("spout");
  cluster.submitTopology("t", tinyQueues(), builder.createTopology());
  EXPECT_FALSE(cluster.awaitCompletion("t", 5ms));
  cluster.shutdown();
  cluster.shutdown();
  EXPECT_THAT(notes.items(), ElementsAre("spout", "bolt", "bolt", "after"));
  EXPECT_THAT(thrown([&] { complete(builder); }), HasSubstr("shut down"));
}

TEST_P(Lifecycle, WhatACleanupEmitsReachesTheNextBolt) {
  Bolt parting = sink();
  parting.onCleanup = [](Bolt& self) { self.out->emit({"goodbye"}); };
  TopologyBuilder builder = pair(numbers(1), parting);
  builder
      .setBolt("last",
               basicBolt({}, [this](const Tuple& input, auto&) { notes.add(std::string(input.getString(0))); }))
      .shuffleGrouping("bolt");
  complete(builder);
  cluster.killTopology("t");
  EXPECT_THAT(notes.items(), ElementsAre("goodbye"));
}

TEST_P(Lifecycle, AnExceptionFailsItsOwnTopologyAloneWithTheCause) {
  cluster.submitTopology("bad", quiet(),
                         pair(numbers(5), basicBolt({},
                                                    [](const Tuple& input, auto&) {
                                                      if (input.getLong(0) == 3) throw std::out_of_range("too big");
                                                    }))
                             .createTopology());
  complete(pair(numbers(100), sink()));
  try {
    cluster.awaitCompletion("bad");
    FAIL();
  } catch (const TopologyFailedException& failure) {
    EXPECT_EQ(failure.component(), "bolt");
    EXPECT_EQ(failure.task(), 2);
    EXPECT_THAT(failure.input(), HasSubstr("[3]"));
    EXPECT_THROW(std::rethrow_if_nested(failure), std::out_of_range);
  }
  EXPECT_THROW(cluster.waitForIdle(), TopologyFailedException);
  EXPECT_EQ(cluster.getTopologyInfo("bad").status, TopologyStatus::Failed);
}

TEST(Failures, AWrongEmitNamesTheComponentTheStreamAndBothCounts) {
  EXPECT_THAT(failureOf(pair(numbers(1), Bolt({"a", "b"},
                                              [](const Tuple&, OutputCollector& out) {
                                                out.emit({1, 2, 3});
                                              }))),
              HasSubstr(R"(stream "default" of "bolt" declares 2 fields [a, b], but got 3 values)"));
  EXPECT_THAT(
      failureOf(pair(numbers(1), Bolt({"a"}, [](const Tuple&, OutputCollector& out) { out.emit("sied", {1}); }))),
      HasSubstr("did you mean \"side\""));
}

TEST_P(Lifecycle, ABoltMayKillOrShutDownItsOwnCluster) {
  for (const bool whole : {false, true}) {
    Notes<bool> cleaned;
    Bolt killer({"n"}, [&, whole, first = true](const Tuple& input, OutputCollector& out) mutable {
      out.ack(input);
      if (!std::exchange(first, false)) return;
      notes.add(thrown([&] { cluster.waitForIdle(); }));
      whole ? cluster.shutdown() : cluster.killTopology("first");
    });
    killer.onCleanup = [&](Bolt&) { cleaned.add(true); };
    cluster.submitTopology(whole ? "second" : "first", tinyQueues(), pair(endless(), killer).createTopology());
    EXPECT_TRUE(cluster.awaitAll());
    EXPECT_EQ(cleaned.items().size(), 1);
  }
  EXPECT_THAT(notes.items(), testing::Each(HasSubstr("cannot wait for its own cluster")));
}

TEST_P(Lifecycle, AnInactiveTopologyOpensItsSpoutsOnActivation) {
  cluster.submitTopology("t", {}, pair(numbers(3), sink()).createTopology(), {TopologyInitialStatus::Inactive});
  cluster.waitForIdle();
  EXPECT_EQ(countsOf("spout").emitted, 0);
  cluster.activate("t");
  cluster.awaitCompletion("t");
  EXPECT_EQ(countsOf("spout").acked, 3);
}

TEST_P(Lifecycle, OfTwoThreadsThatSubmitOneNameExactlyOneWins) {
  const StormTopology topology = pair(numbers(1), sink()).createTopology();
  const auto submit = [&] {
    notes.add(thrown<AlreadyAliveException>([&] { cluster.submitTopology("t", {}, topology); }));
  };
  { const std::jthread first(submit), second(submit); }
  EXPECT_THAT(notes.items(), UnorderedElementsAre("(nothing was thrown)", HasSubstr("already exists on cluster")));
}

TEST(Threads, ShutdownEndsARebalanceThatWaitsForASleepingTask) {
  Notes<std::string> notes;
  LocalCluster cluster;
  Bolt sleeper({"n"}, [&](const Tuple&, OutputCollector&) {
    cluster.rebalance("t", {.wait_secs = 0, .num_executors = {{"bolt", 1}}});
    while (cluster.getTopologyInfo("t").status != TopologyStatus::Rebalancing) std::this_thread::yield();
    notes.add("asleep");
    teacup::sleep(24h);
  });
  sleeper.onCleanup = [&](Bolt&) { notes.add("cleanup"); };
  cluster.submitTopology("t", {}, pair(numbers(1), sleeper, 2).createTopology());
  notes.items(1);
  cluster.shutdown();
  EXPECT_THAT(notes.items(), ElementsAre("asleep", "cleanup", "cleanup"));
}

TEST(Threads, AThousandRoundsUnderLoadLeakNothing) {
  const auto entriesOf = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const auto round = [] {
    Notes<bool> busy;
    LocalCluster cluster;
    cluster.submitTopology("t", {},
                           pair(endless(),
                                basicBolt({},
                                          [&](const Tuple& input, auto&) {
                                            if (input.getLong(0) == 10) busy.add(true);
                                          }),
                                2)
                               .createTopology());
    busy.items(1);
    cluster.killTopology("t", {.wait_secs = 0});
  };
  for (int i = 0; i < 20; ++i) round();
  const auto descriptors = entriesOf("/proc/self/fd"), threads = entriesOf("/proc/self/task");
  const std::size_t memory = mallinfo2().uordblks;
  for (std::uint64_t i = 0; i < seedCount(1000); ++i) round();
  EXPECT_LE(entriesOf("/proc/self/fd"), descriptors + 2)
      << "a sanitizer may have opened two pipes to its symbolizer";
  EXPECT_LE(entriesOf("/proc/self/task"), threads + 3)
      << "the kernel may still list the last round's joined threads";
  EXPECT_LT(mallinfo2().uordblks, memory + 30'000);
}

}  // namespace
}  // namespace teacup::tests
