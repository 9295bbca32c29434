// What streams have stored keeps opening. The entries here are those of version 1, and must stay as they are.
#include "tests/streams/support.hpp"

namespace teacup::tests {
namespace {

/// Stored before it had a floor, and the next before it had a largest.
struct Shop {
  std::string town;
  int floor = 0;
};
TEACUP_STRUCT(Shop, town, floor);
struct Takings {
  Number sum = 0, largest = -1;
};
TEACUP_STRUCT(Takings, sum, largest);

struct StoredStreams : testing::Test {
  void store(const std::string& owner, const std::vector<StateChange>& entries) {
    provider->open();
    provider->commit({0, {}}, {{{owner, 0}, entries}});
    provider->close();
    builder.topology().setStateProvider(provider);
  }
  void addTakings() {
    numbersIn(builder, {5})
        .mapToPair([](Number n) { return std::pair(Shop{"Leeds"}, n); })
        .updateStateByKey(Takings(), [](Takings& takings, Number n) { takings.sum += n; }, {.id = "takings"})
        .toPairStream()
        .emitAs("out");
  }

  TemporaryFolder folder;
  std::shared_ptr<StateProvider> provider = sqliteStateProvider(folder.path("state.db"));
  StreamBuilder builder;
};

TEST_F(StoredStreams, AKeyAndItsStateOpenAfterBothHaveGainedAMember) {
  store("takings", {{ValueMap{{"town", "Leeds"}}, ValueMap{{"sum", 10}}}});
  addTakings();
  EXPECT_THAT(outputOf(builder), TuplesAre({{Shop{"Leeds"}, Takings{15, -1}}}));
}

TEST_F(StoredStreams, AKeyThatCouldNotBeFoundAgainIsRefused) {
  store("takings", {{ValueMap{{"town", "Leeds"}, {"street", "Briggate"}}, ValueMap{{"sum", 10}}}});
  addTakings();
  EXPECT_THAT(thrown<TopologyFailedException>([&] { outputOf(builder); }), HasSubstr("its state would be lost"));
}

TEST_F(StoredStreams, WindowsOfAnotherLengthAreRefused) {
  store("$runtime:count-1", {{"window", Value::list({"event time", 10, 10})}});
  builder.conf().put(keys::kGuarantee, "exactly-once");
  numbersIn(builder, {15}).window(onOwnTime(TumblingWindows::of(5ms))).count().emitAs("out");
  EXPECT_THAT(thrown<TopologyFailedException>([&] { outputOf(builder); }), HasSubstr("keep the window"));
}

TEST_F(StoredStreams, OpenWindowsAndSessionsGoOn) {
  store("$runtime:panes", {{"closed", 10},
                           {"window", Value::list({"event time", 10, 10})},
                           {Value::list({"pane", 20, nullptr}), Value::list({12, 7})},
                           {Value::list({"further", 10, nullptr}), Value::list({3, 1})}});
  store("$runtime:sessions", {{Value::list({"session", 22, nullptr}), Value::list({8, 4})}});
  builder.conf().put(keys::kGuarantee, "exactly-once");
  const Stream<Number> numbers = numbersIn(builder, {15});
  numbers.window(onOwnTime(TumblingWindows::of(10ms))).count({.id = "panes"}).withWindow().emitAs("panes out");
  numbers.window(onOwnTime(SessionWindows::of(10ms))).count({.id = "sessions"}).withWindow().emitAs("sessions out");
  const auto result = completeTopology(builder.build(), {.realOutputs = true});
  EXPECT_THAT(result.readTuples("panes out"), UnorderedTuplesAre({{0, 10, true, 1}, {10, 20, false, 8}}));
  EXPECT_THAT(result.readTuples("sessions out"), TuplesAre({{8, 25, false, 5}}));
}

TEST(NumberedAggregates, AreRefusedIfTheirIdsMayHaveShifted) {
  const auto provider = memoryStateProvider();
  const auto run = [&](const std::vector<std::string>& outputs) {
    StreamBuilder builder;
    builder.topology().setStateProvider(provider);
    const PairStream<Number, Number> pairs = byParity(numbersIn(builder, {1}));
    for (const std::string& output : outputs) pairs.countByKey().emitAs(output);
    return completeTopology(builder.build(), {.conf = quiet()}).readTuples("first");
  };
  run({"first"});
  EXPECT_THAT(thrown([&] { run({"second", "first"}); }), HasSubstr("\"countByKey-1\" has its id from its place"));
  EXPECT_THAT(run({"first", "second"}), TuplesAre({{1, 2}}));
  EXPECT_THAT(thrown([&] { run({"second", "first"}); }), HasSubstr("has its id from its place"));
}

TEST(AggregatesWithATimeToLive, ForgetAKeyThatHasBeenQuiet) {
  for (const std::chrono::milliseconds unit : {10ms, 1000ms}) {
    FeederSpout feeder({"n"});
    Notes<Number> counts;
    StreamBuilder builder;
    byParity(builder.newStream(feeder, ValueMapper<Number>()))
        .countByKey({.timeToLive = 5 * unit})
        .forEach([&counts](const std::pair<Number, Number>& count) { counts.add(count.second); });
    LocalCluster cluster{Simulation{}};
    cluster.submitTopology("t", {}, builder.build());
    for (const int pause : {4, 4, 6, 1}) {
      feeder.feed({1});
      cluster.advanceClusterTime(pause * unit);
    }
    EXPECT_THAT(counts.items(), ElementsAre(1, 2, 3, 1));
  }
}

}  // namespace
}  // namespace teacup::tests
