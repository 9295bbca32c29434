#include <teacup/windows/join_bolt.hpp>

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

TEST(JoinBolts, AgreeWithNestedLoops) {
  forEachSeed(40, [](std::uint64_t seed) {
    Random random(seed);
    std::array<std::vector<Values>, 3> tables;
    TopologyBuilder builder;
    for (std::size_t table = 0; table < tables.size(); ++table) {
      for (std::size_t row = random.below(8); row > 0; --row) {
        const Value key = random.below(5) == 0 ? Value() : Value(random.below(3));
        tables[table].push_back({ValueMap{{"id", key}}, text::cat(table, ".", row), 1 + random.below(20)});
      }
      builder.setSpout(text::cat("t", table), FixedTupleSpout({"user", "name", "ts"}, tables[table]));
    }
    const JoinBolt join = JoinBolt("t0", "user.id")
                              .leftJoin("t1", "user.id", "t0")
                              .join("t2", "user.id", "t0")
                              .select("name, t1:name,t2:name")
                              .withTumblingWindow(10ms)
                              .withTimestampField("ts")
                              .withLag(20ms);
    builder.setBolt("join", join).globalGrouping("t0").globalGrouping("t1").globalGrouping("t2");

    const auto matches = [&](const Values& first, std::size_t table) {
      ValueList names;
      for (const Values& row : tables[table]) {
        if (!row[0]["id"].isNull() && row[0] == first[0] && (row[2].asLong() > 10) == (first[2].asLong() > 10))
          names.push_back(row[1]);
      }
      return names;
    };
    std::vector<Values> expected;
    for (const Values& first : tables[0]) {
      for (const Value& second : matches(first, 1).empty() ? ValueList(1) : matches(first, 1)) {
        for (const Value& third : matches(first, 2)) expected.push_back({first[1], second, third});
      }
    }
    EXPECT_THAT(completeTopology(builder.createTopology(), {.seed = seed}).readTuples("join"),
                UnorderedTuplesAre(expected));
  });
}

TEST(JoinBolts, AMistypedNameIsSaid) {
  const auto joinBy = [](const std::string& source, const std::string& field) {
    return JoinBolt(source, field).select("n").withTumblingWindow(Count{1});
  };
  EXPECT_THAT(failureOf(pair(numbers(1), joinBy("spout", "m"))),
              HasSubstr("joins \"spout\" by \"m\", but that has [n]"));
  EXPECT_THAT(failureOf(pair(numbers(1), joinBy("sprout", "n"))), HasSubstr("\"spout\" is not part of the join"));
  EXPECT_THROW(joinBy("a", "n").join("b", "n", "c"), std::invalid_argument);
  const JoinBolt byStream = JoinBolt(JoinBolt::Selector::STREAM, "default", "n")
                                .select("default:n")
                                .withOutputStream("out")
                                .withTumblingWindow(Count{1});
  EXPECT_THAT(completeTopology(pair(numbers(2), byStream).createTopology()).readTuples("bolt", "out"),
              TuplesAre({{0}, {1}}));
}

}  // namespace
}  // namespace teacup::tests
