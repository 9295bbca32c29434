#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(Acking);

TEST_P(Acking, AFailWithSeveralAnchorsFailsEachOfTheirTrees) {
  const FixedTupleSpout spout({"n"}, {{0}, {1}, {2}, {3}});
  TopologyBuilder builder =
      pair(spout, Bolt({"n"}, [held = std::vector<Tuple>()](const Tuple& input, OutputCollector& out) mutable {
             held.push_back(input);
             if (held.size() < 2) return;
             out.emit(held, input.getValues());
             for (const Tuple& tuple : std::exchange(held, {})) out.ack(tuple);
           }));
  builder.setBolt("relay", relay()).shuffleGrouping("bolt");
  builder
      .setBolt("judge", Bolt({"n"}, [](const Tuple& in,
                                       OutputCollector& out) { in.getLong(0) == 3 ? out.fail(in) : out.ack(in); }))
      .shuffleGrouping("relay");
  complete(builder);
  EXPECT_THAT(spout.acked(), UnorderedElementsAre(0, 1));
  EXPECT_THAT(spout.failed(), UnorderedElementsAre(2, 3));
}

TEST_P(Acking, OnlyTheFirstAnswerCounts) {
  complete(pair(numbers(100), Bolt({"n"}, [](const Tuple& input, OutputCollector& out) {
                  const Tuple copy = input;  // NOLINT(performance-unnecessary-copy-initialization)
                  out.ack(input);
                  out.ack(copy);
                  out.fail(input);
                })));
  EXPECT_EQ(countsOf("spout").acked, 100);
  EXPECT_EQ(countsOf("bolt").acked, 100);
}

TEST_P(Acking, WithoutAckersEveryTupleIsAckedAtOnce) {
  complete(pair(numbers(100), silent()), quiet().setNumAckers(0).setMaxSpoutPending(1));
  EXPECT_EQ(countsOf("spout").acked, 100);
}

TEST_P(Acking, MaxSpoutPendingCountsForEachTask) {
  TopologyBuilder builder;
  builder.setSpout("spout", endless(), 2);
  builder.setBolt("bolt", silent()).shuffleGrouping("spout");
  cluster.submitTopology("t", quiet().setMaxSpoutPending(7).put(keys::kEnableTimeouts, false),
                         builder.createTopology());
  cluster.waitForIdle();
  EXPECT_EQ(countsOf("spout").emitted, 14);
}

TEST_P(Acking, ASpoutMayEmitFromAckAndFailWhileBackedUp) {
  Spout spout = numbers(200);
  spout.onAnswer = [this](const Value& id, bool, SpoutOutputCollector& out) {
    notes.add(id.toString());
    if (id.asLong() < 1000) out.emit({id}, id.asLong() + 1000);
  };
  complete(
      pair(spout, Bolt({"n"}, [](const Tuple& in,
                                 OutputCollector& out) { in.getLong(0) % 2 == 0 ? out.ack(in) : out.fail(in); })),
      tinyQueues());
  const std::vector<std::string> answered = notes.items();
  EXPECT_EQ(answered.size(), 400);
  EXPECT_EQ(std::set(answered.begin(), answered.end()).size(), 400);
}

TEST(Timeouts, FireAtExactlyTheLimitAndSayWhy) {
  FeederSpout feeder({"word"});
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", quiet(), pair(feeder, silent()).createTopology());
  cluster.advanceClusterTime(7s);
  feeder.feed({"dog"}, 7);
  cluster.advanceClusterTime(30s - 1ns);
  EXPECT_THAT(feeder.failed(), IsEmpty());
  cluster.advanceClusterTime(1ns);
  EXPECT_THAT(feeder.failed(), ElementsAre(7));
  EXPECT_THAT(
      cluster.explain("t"),
      HasSubstr(
          R"(message 7 of spout "spout" timed out: bolt "bolt" (task 2) received ["dog"] from "spout" and never acked it)"));
}

TEST(Timeouts, ResetTimeoutStartsThemAgain) {
  const auto slow = [](bool resets) {
    return completeTopology(pair(numbers(1), Bolt({"n"},
                                                  [resets](const Tuple& input, OutputCollector& out) {
                                                    for (int i = 0; i < 4; ++i) {
                                                      teacup::sleep(20s);
                                                      if (resets) out.resetTimeout(input);
                                                    }
                                                    out.ack(input);
                                                  }))
                                .createTopology(),
                            {.conf = quiet()});
  };
  EXPECT_THAT(slow(true).acked("spout"), ElementsAre(0));
  EXPECT_THAT(slow(false).failed("spout"), ElementsAre(0));
  EXPECT_THAT(slow(false).acked("spout"), IsEmpty());
}

TEST(Timeouts, FireOnRealThreadsToo) {
  EXPECT_EQ(completeTopology(pair(numbers(300), silent()).createTopology(),
                             {.conf = Config().setMessageTimeoutSecs(1), .realThreads = true})
                .failed("spout")
                .size(),
            300);
}

}  // namespace
}  // namespace teacup::tests
