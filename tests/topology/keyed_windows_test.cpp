#include "tests/topology/show_window.hpp"

namespace teacup::tests {
namespace {

/// Emits (key, sum).
struct Summing : BaseAggregatingWindowedBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key", "sum"}); }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void add(Value& sum, const Tuple& input) override {
    sum = (sum.isNull() ? 0 : sum.asLong()) + input.getLongByField("n");
  }
  void execute(const TupleWindow& window) override { out->emit({window.getKey(), window.getAggregate()}); }
  OutputCollector* out = nullptr;
};

const FixedTupleSpout kByKey({"n", "a", "b"},
                             {{1, "x", 0}, {2, "y", 0}, {3, "x", 0}, {4, "x", 1}, {5, "y", 0}, {6, "x", 0}});

TEST(KeyedWindows, EachKeyCountsItsOwnTuples) {
  const auto lists =
      completeTopology(intoWindow(kByKey, windowed(ShowWindow()).withTumblingWindow(Count{2}).withKeyFields({"a"}))
                           .createTopology());
  EXPECT_THAT(contentsOf(lists.readTuples("window")), ElementsAre("[1, 3]", "[2, 5]", "[4, 6]"));
  const auto sums = completeTopology(
      intoWindow(kByKey, windowed(Summing()).withTumblingWindow(Count{2}).withKeyFields({"a", "b"}))
          .createTopology());
  EXPECT_THAT(sums.readTuples("window"), TuplesAre({{Value::list({"x", 0}), 4},
                                                    {Value::list({"y", 0}), 7},
                                                    {Value::list({"x", 0}), 6},
                                                    {Value::list({"x", 1}), 4}}));
  EXPECT_EQ(sums.acked("spout").size(), 6);
}

TEST(KeyedWindows, ATumblingCountLetsGoOfAKeyOnceItHasFired) {
  auto object = std::make_shared<int>();
  const std::weak_ptr<int> watched = object;
  FeederSpout feeder({"n", "object"});
  ShownWindows shown(intoWindow(feeder, windowed(ShowWindow()).withTumblingWindow(Count{2}).withKeyFields({"n"})),
                     quiet().put(keys::kExplain, false));
  feeder.feed({5, Value::opaque(std::move(object))});
  feeder.feed({5, nullptr}, 1);
  shown.cluster.advanceClusterTime(1s);
  EXPECT_THAT(shown.contents(), ElementsAre("[5, 5]"));
  EXPECT_EQ(shown.countsOf("spout").acked, 1);
  EXPECT_TRUE(watched.expired());
}

TEST(KeyedWindows, ASessionOnTheClockEndsAfterItsGap) {
  FeederSpout feeder({"n"});
  ShownWindows shown(intoWindow(feeder, windowed(ShowWindow()).withSessionWindow(1s)));
  for (const int pause : {900, 900, 1200, 1200}) {
    feeder.feed({pause});
    shown.cluster.advanceClusterTime(std::chrono::milliseconds(pause));
  }
  EXPECT_THAT(shown.contents(), ElementsAre("[900, 900, 1200]", "[1200]"));
}

TEST(AggregatingWindows, KeepNoUntrackedTuple) {
  auto object = std::make_shared<int>();
  const std::weak_ptr<int> watched = object;
  FeederSpout feeder({"n", "object"});
  ShownWindows shown(intoWindow(feeder, windowed(Summing()).withWindow(20s, 10s)),
                     quiet().put(keys::kExplain, false));
  feeder.feed({5, Value::opaque(std::move(object))});
  shown.cluster.waitForIdle();
  EXPECT_TRUE(watched.expired());
  shown.cluster.advanceClusterTime(1min);
  EXPECT_THAT(shown.firings.items(), TuplesAre({{nullptr, 5}, {nullptr, 5}}));
}

TEST(AggregatingWindows, WhatTheyCannotDoIsSaid) {
  EXPECT_THROW(pair(numbers(1), windowed(Summing()).withWindow(Count{4}, Count{2})), std::invalid_argument);
  const auto sessions = windowed(Summing()).withSessionWindow(5ms).withTimestampField("n").withLag(10ms);
  EXPECT_THAT(failureOf(pair(FixedTupleSpout({"n"}, {{0}, {10}, {5}}), sessions)),
              HasSubstr("must override merge"));
}

}  // namespace
}  // namespace teacup::tests
