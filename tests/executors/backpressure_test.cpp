// Queues are bounded and fair, whoever emits.
#include <deque>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

Bolt takingPerTuple(Duration length) {
  return {{"n"}, [length](const Tuple& input, OutputCollector& out) {
            teacup::sleep(length);
            out.ack(input);
          }};
}

/// Emits 0, 1, … below `count` with `perCall` in a call, and again those that fail.
Spout replaying(std::int64_t count, std::size_t perCall = 1) {
  const auto due = std::make_shared<std::deque<std::int64_t>>();
  for (std::int64_t n = 0; n < count; ++n) due->push_back(n);
  Spout spout([due, perCall](SpoutOutputCollector& out) {
    if (due->empty()) return out.finish();
    for (std::size_t left = std::min(perCall, due->size()); left > 0; --left, due->pop_front())
      out.emit({due->front()}, due->front());
  });
  spout.onAnswer = [due](const Value& id, bool acked, SpoutOutputCollector&) {
    if (!acked) due->push_back(id.asLong());
  };
  return spout;
}

/// A simulated topology "t", with the usual queues under any tuning.
class Flowing {
 public:
  Flowing(const TopologyBuilder& builder, Config conf = {}, Simulation simulation = {})
      : cluster(std::move(simulation)) {
    conf = quiet()
               .put(keys::kExplain, false)
               .put(keys::kReceiveBuffer, 4096)
               .put(keys::kQueueSize, 16384)
               .putAll(conf);
    cluster.submitTopology("t", conf, builder.createTopology());
  }
  Counts countsOf(std::string_view component) { return cluster.getTopologyInfo("t").countsOf(component); }
  /// The longest that a component's queues are seen to be, at `looks` moments that are `pause` apart.
  std::uint64_t mostQueued(std::string_view component, int looks, Duration pause) {
    std::uint64_t most = 0;
    for (; looks > 0; --looks, cluster.advanceClusterTime(pause)) most = std::max(most, countsOf(component).queued);
    return most;
  }

  LocalCluster cluster;
};

/// Batches and runs from the seed. The clock is left to the sleeps, which these tests count on.
Simulation batching(std::uint64_t seed) { return {.seed = seed, .tuning = EngineTuning::drawn(seed)}; }

void expectEvenShares(bool intoCycle) {
  forEachSeed(5, [&](std::uint64_t seed) {
    TopologyBuilder builder;
    builder.setSpout("tracked", endless());
    builder.setSpout("untracked", numbers(INT64_MAX, false));
    BoltDeclarer bolt =
        builder.setBolt("bolt", takingPerTuple(1ms)).shuffleGrouping("tracked").shuffleGrouping("untracked");
    if (intoCycle) bolt.shuffleGrouping("bolt", "side");
    Flowing flowing(builder, {}, seed == 0 ? Simulation{} : batching(seed));
    flowing.cluster.advanceClusterTime(20s);
    const auto [less, more] =
        std::minmax({flowing.countsOf("tracked").emitted, flowing.countsOf("untracked").emitted});
    EXPECT_GE(less + more, 20'000);
    EXPECT_LE(more, less * 3 / 2);
    EXPECT_EQ(flowing.countsOf("tracked").failed, 0);
  });
}

TEST(Fairness, TwoEndlessSpoutsShareASlowBolt) { expectEvenShares(false); }
TEST(Fairness, TwoEndlessSpoutsShareTheWayIntoACycle) { expectEvenShares(true); }

Bolt emittingPerTuple(int count, const Value& value = 0) {
  return {{"n"}, [count, value](const Tuple&, OutputCollector& out) {
            for (int left = count; left > 0; --left) out.emit({value});
          }};
}

TEST(Fairness, ASenderThatEmitsMuchInOneCallPaysForIt) {
  TopologyBuilder builder = pair(numbers(INT64_MAX, false), emittingPerTuple(2000));
  builder.setSpout("plain", numbers(INT64_MAX, false));
  // It takes several at once, so the queue is often below half before the other sender has had a turn.
  const Bolt slow({}, [taken = 0](const Tuple&, OutputCollector&) mutable {
    if (++taken % 10 == 0) teacup::sleep(10ms);
  });
  builder.setBolt("slow", slow).shuffleGrouping("bolt").shuffleGrouping("plain");
  Flowing flowing(builder, Config().put(keys::kReceiveBuffer, 100));
  flowing.cluster.advanceClusterTime(20s);
  EXPECT_GE(flowing.countsOf("plain").emitted * 2, flowing.countsOf("bolt").emitted);
}

TEST(Fairness, TicksThatOverloadAQueueLeaveTheInputItsShare) {
  Bolt ticked = relay();
  ticked.onExecute = [](const Tuple& input, OutputCollector& out) {
    for (int left = input.isTick() ? 2000 : 1; left > 0; --left) out.emit({0});
    out.ack(input);
  };
  TopologyBuilder builder = pair(endless(), ticked);
  builder.setBolt("slow", takingPerTuple(1ms)).shuffleGrouping("bolt");
  Flowing flowing(builder, Config().put(keys::kReceiveBuffer, 100).put(keys::kTickFrequency, 1));
  flowing.cluster.advanceClusterTime(20s);
  EXPECT_THAT(flowing.countsOf("bolt").executed, AllOf(testing::Ge(7000), testing::Le(14'000)));
}

TEST(Bounds, OnlyTheWayBackInACycleIsWithoutBackpressure) {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(2000, false));
  builder.setBolt("fetch", emittingPerTuple(1, std::string(1 << 20, 'x')))
      .shuffleGrouping("spout")
      .shuffleGrouping("parse");
  builder.setBolt("parse", takingPerTuple(1ms)).shuffleGrouping("fetch");
  Flowing flowing(builder, {}, {.tuning = {.batchTuples = 512, .runCalls = 128, .turnRuns = 16}});
  EXPECT_LE(flowing.mostQueued("parse", 100, 7ms), 32);
  EXPECT_TRUE(flowing.cluster.awaitCompletion("t", 3s));
}

TEST(Bounds, ResetsOfOneTreeInARowSendOneMessage) {
  const Bolt insistent({"n"}, [](const Tuple& input, OutputCollector& out) {
    for (int left = 1000; left > 0; --left) out.resetTimeout(input);
  });
  Flowing flowing(pair(numbers(1), insistent));
  flowing.cluster.runUntil([&] { return flowing.countsOf("bolt").executed == 1; });
  EXPECT_EQ(flowing.countsOf("spout").queued, 1);
}

TEST(Bounds, ExplanationsLetGoOfLargeValues) {
  Notes<std::weak_ptr<int>> objects;
  const Spout spout([&, large = Value(std::string(1 << 20, 'x')), left = 200](SpoutOutputCollector& out) mutable {
    const auto object = std::make_shared<int>();
    objects.add(object);
    --left < 0 ? out.finish() : static_cast<void>(out.emit({Value::list({large, Value::opaque(object)})}));
  });
  Flowing flowing(pair(spout, sink()), Config().put(keys::kExplain, true));
  flowing.cluster.awaitCompletion("t");
  EXPECT_GE(std::ranges::count_if(objects.items(), &std::weak_ptr<int>::expired), 200 - 64);
}

TEST(Bounds, AnAckerThatGetsNoTurnsHoldsItsSendersBack) {
  // The strategy with priorities lets some tasks run far ahead of the others.
  forEachSeed(6, [](std::uint64_t seed) {
    TopologyBuilder builder;
    builder.setSpout("spout", endless(), 8);
    builder.setBolt("bolt", sink(), 8).shuffleGrouping("spout");
    Flowing flowing(builder, Config().put(keys::kReceiveBuffer, 32),
                    {.seed = seed, .strategy = Simulation::Strategy::Pct});
    for (int step = 1; step <= 6000; ++step) {
      flowing.cluster.step();
      if (step % 100 != 0) continue;
      ASSERT_LE(flowing.countsOf(kAckerComponent).queued, 2 * 32 + 2 * 16);
      ASSERT_LE(flowing.countsOf("spout").queued, 8 * 300);
    }
  });
}

TEST(Bounds, LargeValuesAreCountedInBytes) {
  const std::string megabyte(1 << 20, 'x');
  ValueList roomy;
  roomy.reserve(megabyte.size() / sizeof(Value) + 1);
  for (const Value& large : {Value(megabyte), Value::list({Value::list({megabyte})}), Value(std::move(roomy))}) {
    for (const int perCall : {1, 1000}) {
      const Spout spout([&](SpoutOutputCollector& out) {
        for (int left = perCall; left > 0; --left) out.emit({large});
      });
      Flowing flowing(pair(spout, takingPerTuple(10ms)), {}, {.tuning = {.batchTuples = 512, .runCalls = 128}});
      const std::uint64_t most = flowing.mostQueued("bolt", 100, 7ms);
      EXPECT_GE(most, 8);
      EXPECT_LE(most, perCall == 1 ? 16 : 32);
    }
  }
}

TEST(Bounds, ACycleOfLargeValuesFailsByNameBeforeMemoryRunsOut) {
  const Value large = std::string(1 << 20, 'x');
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(1, false));
  builder
      .setBolt("echo",
               Bolt({"n"}, [&](const Tuple&, OutputCollector& out) { out.emit({large}), out.emit({large}); }))
      .shuffleGrouping("spout")
      .shuffleGrouping("echo");
  EXPECT_THAT(failureOf(builder), AllOf(HasSubstr("grows without end"), HasSubstr("512 MiB")));
}

TEST(Bounds, TicksWaitForRoomAndMissedOnesAreSkipped) {
  TopologyBuilder builder;
  builder.setSpout("spout", FeederSpout({"n"}));
  builder
      .setBolt("burst", basicBolt({"n"},
                                  [](const Tuple&, auto& out) {
                                    for (int n = 0; n < 20'000; ++n) out.emit({n});
                                  }))
      .addConfiguration(keys::kTickFrequency, 1);
  builder.setBolt("bolt", takingPerTuple(1ms)).shuffleGrouping("burst");
  Flowing flowing(builder);
  EXPECT_LE(flowing.mostQueued("bolt", 45, 1s), 20'000 + 4096);
  EXPECT_EQ(flowing.countsOf("burst").emitted, 3 * 20'000);
}

TEST(Bounds, ASpoutThatEmitsFromItsAcksWaitsForRoom) {
  Spout doubling = numbers(1);
  doubling.onAnswer = [](const Value& id, bool, SpoutOutputCollector& out) {
    out.emit({id}, id), out.emit({id}, id);
  };
  Flowing flowing(pair(doubling, takingPerTuple(1ms)), Config().put(keys::kReceiveBuffer, 50));
  EXPECT_LE(flowing.mostQueued("bolt", 30, 100ms), 50 + 4);
  EXPECT_GE(flowing.countsOf("bolt").executed, 2900);
}

TEST(Bounds, TimersThatEmitNothingGoOnWhileTheTaskIsBackedUp) {
  int heartbeats = 0;
  Bolt beating = relay();
  beating.onPrepare = [&](Bolt& self) { self.context->scheduleEvery(1s, [&] { ++heartbeats; }); };
  TopologyBuilder builder = pair(numbers(INT64_MAX, false), beating);
  builder.setBolt("stuck", takingPerTuple(1h)).shuffleGrouping("bolt");
  Flowing flowing(builder, tinyQueues());
  flowing.cluster.advanceClusterTime(10s);
  EXPECT_TRUE(flowing.cluster.getTopologyInfo("t").tasks.at(1).backedUp);
  EXPECT_EQ(heartbeats, 10);
}

TEST(TrackedWork, ASlowBoltsQueueNeverMakesTreesTimeOut) {
  forEachSeed(3, [](std::uint64_t seed) {
    Flowing flowing(pair(replaying(10'000), takingPerTuple(10ms)), {}, seed == 0 ? Simulation{} : batching(seed));
    EXPECT_TRUE(flowing.cluster.awaitCompletion("t", 101s));
    EXPECT_EQ(flowing.countsOf("spout").acked, 10'000);
    EXPECT_EQ(flowing.countsOf("spout").failed, 0);
  });
}

TEST(TrackedWork, NorDoManySendersOrTheQueuesOfQuickStagesBeforeIt) {
  forEachSeed(4, [](std::uint64_t seed) {
    TopologyBuilder builder;
    builder.setSpout("spout", numbers(100), 20);
    builder.setBolt("first", relay(), 3).shuffleGrouping("spout");
    builder.setBolt("second", relay(), 3).shuffleGrouping("first");
    builder.setBolt("slow", takingPerTuple(100ms)).shuffleGrouping("second");
    Flowing flowing(builder, {}, batching(seed));
    EXPECT_TRUE(flowing.cluster.awaitCompletion("t", 201s));
    EXPECT_EQ(flowing.countsOf("spout").failed, 0);
  });
}

TEST(TrackedWork, ASpoutThatEmitsAllItHasInOneCallStillFinishes) {
  Flowing flowing(pair(replaying(10'000, SIZE_MAX), takingPerTuple(10ms)));
  EXPECT_TRUE(flowing.cluster.awaitCompletion("t", 200s));
  EXPECT_EQ(flowing.countsOf("spout").acked, 10'000);
}

TEST(Bounds, AThreadOfTheUsersOwnIsHeldBackByBytes) {
  constexpr int kTuples = 3000;
  Notes<SpoutOutputCollector*> collector;
  std::atomic<int> emitted{0}, mostUnderWay{0};
  const Spout idle([&](SpoutOutputCollector& out) {
    collector.add(&out);
    out.waitForWake();
  });
  const Bolt slow({"n"}, [&, executed = 0](const Tuple&, OutputCollector&) mutable {
    mostUnderWay = std::max(mostUnderWay.load(), emitted - ++executed);
    teacup::sleep(50us);
  });
  LocalCluster cluster;
  cluster.submitTopology("t", quiet().put(keys::kQueueSize, 1024), pair(idle, slow).createTopology());
  SpoutOutputCollector& out = *collector.items(1)[0];
  for (const std::string text(64 << 10, 'x'); emitted < kTuples; ++emitted) out.emit({text});
  out.finish();
  cluster.awaitCompletion("t");
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("bolt").executed, kTuples);
  EXPECT_LE(mostUnderWay, 100) << "a queue of 1 MiB holds 16 of them";
}

}  // namespace
}  // namespace teacup::tests
