#include "tests/streams/support.hpp"

namespace teacup::tests {
namespace {

Value listValue(std::initializer_list<Value> items) { return Value::list(items); }

TEACUP_IN_BOTH_MODES(Combining);

TEST_P(Combining, SendsFarFewerTuplesThanElements) {
  StreamBuilder builder;
  const Stream<Number> many =
      numbersIn(builder, {5000, 7000}).flatMap([](Number n) { return std::views::iota(Number{0}, n); });
  byParity(many).countByKey({.id = "count"}).forEach([this](Number key, Number count) {
    notes.add(text::cat(key, ":", count));
  });
  cluster.submitTopology("t", quiet(), builder.build());
  cluster.awaitCompletion("t");
  EXPECT_LE(countsOf("count").executed, 4);
  EXPECT_THAT(notes.items(), testing::IsSupersetOf({"0:6000", "1:6000"}));
}

TEST(Aggregates, AckEveryInputWhenManyPartialsShareTheirTrees) {
  constexpr Number kInputs = 300;
  StreamBuilder builder;
  builder.newStream(numbers(kInputs), ValueMapper<Number>())
      .flatMap([](Number /*input*/) { return std::views::iota(Number{0}, Number{200}); })
      .mapToPair([](Number n) { return std::pair(n, n); })
      .countByKey();
  LocalCluster cluster;
  cluster.submitTopology("t", {}, builder.build());
  cluster.awaitCompletion("t");
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("spout1").acked, kInputs);
}

TEST(Aggregates, OneInputMayHaveMoreKeysThanACombinerHolds) {
  StreamBuilder builder;
  Number keys = 0, sum = 0;
  numbersIn(builder, {140'000})
      .flatMap([](Number n) { return std::views::iota(Number{0}, n); })
      .mapToPair([](Number n) { return std::pair(n, n); })
      .window(TumblingWindows::of(1h))
      .countByKey()
      .forEach([&](Number key, Number count) { keys += count, sum += key; });
  LocalCluster cluster;
  cluster.submitTopology("t", {}, builder.build());
  cluster.awaitCompletion("t");
  EXPECT_EQ(keys, 140'000);
  EXPECT_EQ(sum, Number{140'000} * 139'999 / 2);
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("spout1").acked, 1);
}

TEST(Aggregates, ASumThatStartsAtZeroKeepsItsFractions) {
  StreamBuilder builder;
  numbersIn(builder, {1, 2})
      .map([](Number n) { return static_cast<double>(n) / 4; })
      .aggregate(0, std::plus(), std::plus())
      .emitAs("out");
  EXPECT_EQ(outputOf(builder).back(), Values{0.75});
}

TEST(Aggregates, CannotFailATupleSinceTheyHoldOthers) {
  StreamBuilder builder;
  numbersIn(builder, {1})
      .aggregate(
          0, [](int, Number) -> int { throw FailedException("no"); }, std::plus());
  EXPECT_THAT(thrown<TopologyFailedException>([&] { outputOf(builder); }), HasSubstr("cannot fail a tuple"));
}

TEST(Aggregates, AResultThatFailsFailsJustTheInputsThatItStemsFrom) {
  forEachSeed(20, [](std::uint64_t seed) {
    StreamBuilder builder;
    byParity(numbersIn(builder, {1, 2, 3, 4, 5}).window(TumblingWindows::of(1h)))
        .countByKey()
        .forEach([failed = false](Number key, Number) mutable {
          if (key == 1 && !std::exchange(failed, true)) throw FailedException();
        });
    EXPECT_THAT(completeTopology(builder.build(), {.seed = seed}).failed("spout1"), UnorderedElementsAre(0, 2, 4));
  });
}

TEST(Aggregates, OfUntrackedNumbersAreCombinedToo) {
  forEachSeed(20, [](std::uint64_t seed) {
    StreamBuilder builder;
    const Stream<Number> untracked = builder.newStream(numbers(100, false), ValueMapper<Number>());
    byParity(untracked.window(TumblingWindows::of(1h))).aggregateByKey(0.0, std::plus(), std::plus()).emitAs("out");
    EXPECT_THAT(
        completeTopology(builder.build(), {.seed = seed, .tuning = EngineTuning::drawn(seed)}).readTuples("out"),
        UnorderedTuplesAre({{0, 2450.0}, {1, 2500.0}}));
  });
}

TEST(Aggregates, AreProvedForEachWayOfCombining) {
  StreamBuilder builder;
  numbersIn(builder, {})
      .window(TumblingWindows::of(1h))
      .aggregate(0, std::plus(), [](Number a, Number b) { return a + b + a * b; })
      .emitAs("out");
  std::set<Values> sums;
  testkit::prove(builder.build(), {.mockedSources = {{"spout1", {{1}, {2}}}}},
                 [&](const auto& result) { sums.insert(result.readTuples("out").at(0)); });
  EXPECT_THAT(sums, ElementsAre(Values{3}, Values{5}));
}

TEST(Aggregates, TakeFunctionsAndNumbersAsPeopleWriteThem) {
  StreamBuilder builder;
  const Stream<Number> numbers = numbersIn(builder, {1, 2});
  numbers.flatMap([](Number n) {
           return std::map<std::uint64_t, Number>{{UINT64_MAX, n}};
         })
      .reduceByKey([](Number& sum, Number n) { return sum += n; })
      .map([](std::uint64_t key, Number sum) {
        return static_cast<double>(UINT64_MAX - key + static_cast<std::uint64_t>(sum)) / 4;
      })
      .window(TumblingWindows::of(Count{1}))
      .aggregate(
          0, [](auto& sum, double part) { sum += part; }, std::plus())
      .emitAs("out");
  EXPECT_EQ(outputOf(builder).back(), Values{0.75});
}

TEST(StreamWindows, ALongOneDoesNotMergeEachPaneAtEachSlide) {
  StreamBuilder builder;
  Number merges = 0, total = 0;
  numbersIn(builder, {2000})
      .flatMap([](Number n) { return std::views::iota(Number{0}, n); })
      .window(onOwnTime(SlidingWindows::of(2000ms, 1ms)))
      .aggregate(
          Number{0}, [](Number count, Number) { return count + 1; },
          [&](Number a, Number b) { return ++merges, a + b; })
      .forEach([&](Number count) { total += count; });
  builder.conf().put(keys::kGuarantee, "exactly-once");
  completeTopology(builder.build());
  EXPECT_EQ(total, 2000 * 2000);
  EXPECT_LT(merges, total / 20);
}

TEST(StreamWindows, ARowOfAJoinIsAnchoredToItsOwnValuesAlone) {
  forEachSeed(10, [](std::uint64_t seed) {
    StreamBuilder builder;
    const Bolt failsOneRow({}, [failed = false](const Tuple& row, OutputCollector& out) mutable {
      row.getValue(1) == listValue({3, 9}) && !std::exchange(failed, true) ? out.fail(row) : out.ack(row);
    });
    const auto timed = [&](const std::vector<Value>& items) {
      return byParity(numbersIn(builder, items).window(onOwnTime(TumblingWindows::of(1h))));
    };
    const PairStream<Number, Number> left = timed({1, 3, 5});
    left.join(timed({7, 9})).to(failsOneRow);
    const auto result = completeTopology(builder.build(), {.seed = seed});
    EXPECT_THAT(result.failed("spout1"), ElementsAre(1));
    EXPECT_THAT(result.failed("spout2"), ElementsAre(1));
  });
}

TEST(StreamWindows, OfACountSlideOverTheWholeStream) {
  StreamBuilder builder;
  byParity(numbersIn(builder, {1, 2, 3, 4, 5}).window(SlidingWindows::of(Count{3}, Count{2})))
      .groupByKey()
      .emitAs("out");
  EXPECT_THAT(outputOf(builder), TuplesAre({{1, listValue({1})},
                                            {0, listValue({2})},
                                            {0, listValue({2, 4})},
                                            {1, listValue({3})},
                                            {0, listValue({4})},
                                            {1, listValue({5})}}));
}

TEST(StreamWindows, OfACountGoOnFromACheckpoint) {
  StreamBuilder builder;
  numbersIn(builder, {}).window(SlidingWindows::of(Count{4}, Count{3})).count().withWindow().emitAs("out");
  testkit::checkConsistency(
      builder.build(),
      {.mockedSources = {{"spout1", std::vector(20, Values{1})}}, .conf = {{"teacup.guarantee", "exactly-once"}}},
      {.schedules = static_cast<int>(seedCount(100))});
}

TEST(StreamWindows, TheFourJoinsKeepTheRowsThatSqlKeeps) {
  StreamBuilder builder;
  const auto keyed = [&](const std::vector<Value>& items) -> PairStream<Number, Number> {
    return numbersIn(builder, items).mapToPair([](Number n) { return std::pair(n / 10, n); });
  };
  const PairStream<Number, Number> left = keyed({10, 11, 20}).window(TumblingWindows::of(1h)),
                                   right = keyed({12, 30});
  left.join(right).emitAs("inner");
  left.leftOuterJoin(right).emitAs("left");
  left.rightOuterJoin(right).emitAs("right");
  left.fullOuterJoin(right).emitAs("full");
  const auto result = completeTopology(builder.build());
  const Values a{1, listValue({10, 12})}, b{1, listValue({11, 12})}, onlyLeft{2, listValue({20, nullptr})},
      onlyRight{3, listValue({nullptr, 30})};
  EXPECT_THAT(result.readTuples("inner"), UnorderedTuplesAre({a, b}));
  EXPECT_THAT(result.readTuples("left"), UnorderedTuplesAre({a, b, onlyLeft}));
  EXPECT_THAT(result.readTuples("right"), UnorderedTuplesAre({a, b, onlyRight}));
  EXPECT_THAT(result.readTuples("full"), UnorderedTuplesAre({a, b, onlyLeft, onlyRight}));
}

struct FedStream : testing::Test {
  void submit() { cluster.submitTopology("t", quiet(), builder.build()); }
  void feed(std::initializer_list<Number> items, Duration then) {
    for (const Number item : items) spout.feed({item});
    cluster.advanceClusterTime(then);
  }
  std::vector<Values> output() { return cluster.readTuples("t", "out"); }

  FeederSpout spout{"n"};
  StreamBuilder builder;
  Stream<Number> numbers = builder.newStream(spout, ValueMapper<Number>());
  LocalCluster cluster{Simulation{.seed = 2}};
};

TEST_F(FedStream, ARunningAggregateNeedsNoTimeToPass) {
  numbers.count().emitAs("out");
  submit();
  feed({1, 2, 3}, 0s);
  EXPECT_EQ(output().back(), Values{3});
}

TEST_F(FedStream, EachLateElementIsCountedAlthoughTheyAreCombined) {
  const Stream<Number> thrice = numbers.flatMap([](Number n) { return std::array{n, n, n}; });
  thrice.window(onOwnTime(TumblingWindows::of(10ms).withLag(0ms))).count({.id = "count"}).emitAs("out");
  submit();
  feed({5, 100}, 2s);
  feed({6}, 2s);
  EXPECT_THAT(output(), TuplesAre({{3}}));
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("count").late, 3);
}

TEST_F(FedStream, AnAggregateOfResultsFiresWithTheirWindowAlthoughATaskHasNone) {
  byParity(numbers.window(onOwnTime(TumblingWindows::of(10ms))))
      .countByKey({.parallelism = 5})
      .count()
      .withWindow()
      .emitAs("out");
  submit();
  feed({1, 2, 3, 11}, 1s);
  EXPECT_THAT(output(), TuplesAre({{0, 10, false, 2}}));
  feed({}, 1min);
  feed({13, 21}, 1s);
  EXPECT_THAT(output(), TuplesAre({{0, 10, false, 2}, {10, 20, false, 1}}));
}

TEST_F(FedStream, AJoinOfResultsWaitsForTheOpenWindowsOfAnIdleSource) {
  FeederSpout quietOne{"n"};
  const auto counts = [](const Stream<Number>& all) -> PairStream<Number, Number> {
    return byParity(all.window(onOwnTime(TumblingWindows::of(10ms)))).countByKey();
  };
  counts(numbers).leftOuterJoin(counts(builder.newStream(quietOne, ValueMapper<Number>()))).emitAs("out");
  submit();
  quietOne.feed({1});
  feed({3, 5, 21}, 1min);
  quietOne.feed({21});
  feed({}, 2s);
  EXPECT_THAT(output(), TuplesAre({{1, listValue({2, 1})}}));
}

TEST_F(FedStream, ATupleInAFurtherFiringIsAckedOnlyAfterItsLastWindow) {
  FeederSpout quietOne{"n"};
  numbers.merge(builder.newStream(quietOne, ValueMapper<Number>()))
      .window(onOwnTime(SlidingWindows::of(20ms, 10ms)))
      .count()
      .withWindow()
      .emitAs("out");
  submit();
  feed({5, 25}, 10s);
  quietOne.feed({15}, 1);
  feed({}, 3s);
  EXPECT_EQ(output().back(), (Values{0, 20, true, 2}));
  EXPECT_THAT(quietOne.acked(), IsEmpty());
  feed({35}, 10s);
  EXPECT_EQ(output().back(), (Values{10, 30, false, 2}));
  EXPECT_THAT(quietOne.acked(), ElementsAre(1));
}

TEST_F(FedStream, AJoinPairsAFurtherFiringWithWhatHasFired) {
  FeederSpout quietOne{"n"};
  const auto timed = [](const Stream<Number>& all) {
    return byParity(all.window(onOwnTime(TumblingWindows::of(10ms))));
  };
  timed(numbers)
      .fullOuterJoin(timed(builder.newStream(quietOne, ValueMapper<Number>())), {.id = "join"})
      .emitAs("out");
  submit();
  feed({1, 11}, 10s);
  spout.feed({13}, 1);
  feed({21}, 10s);
  for (const Number n : {3, 15}) quietOne.feed({n});
  feed({}, 3s);
  EXPECT_THAT(output(), TuplesAre({{1, listValue({1, nullptr})},
                                   {1, listValue({11, nullptr})},
                                   {1, listValue({13, nullptr})},
                                   {1, listValue({1, 3})},
                                   {1, listValue({11, 15})},
                                   {1, listValue({13, 15})}}));
}

TEST_F(FedStream, WindowsOnTheClockFireBeforeAKillAndSoDoThoseAfterThem) {
  std::vector<Number> results;
  byParity(numbers.window(TumblingWindows::of(1h))).countByKey().count().forEach([&](Number n) {
    results.push_back(n);
  });
  submit();
  feed({1, 2, 3}, 1s);
  cluster.killTopology("t");
  EXPECT_THAT(results, ElementsAre(2));
}

TEST_F(FedStream, ASessionOnTheClockEndsAfterItsGap) {
  numbers.window(SessionWindows::of(10s)).count().emitAs("out");
  submit();
  feed({1}, 9s);
  feed({1}, 12s);
  feed({1}, 12s);
  EXPECT_THAT(output(), TuplesAre({{2}, {1}}));
}

}  // namespace
}  // namespace teacup::tests
