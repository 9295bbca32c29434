// The parts of the test kit that docs/testing.md shows.
#include <gtest/gtest.h>
#include <teacup/testkit.hpp>
#include <teacup/windows/aggregate_bolt.hpp>

#include "gallery_of_state_and_time.hpp"

namespace kit_example {

using namespace teacup;
using namespace std::chrono_literals;

class Count : public BaseStatefulBolt {
 public:
  void prepare(const Config&, TopologyContext&, OutputCollector& out) override { out_ = &out; }
  void initState(KeyValueState& state) override { counts_ = &state; }
  void execute(const Tuple& input) override {
    counts_->put(input.getValue(0), counts_->get(input.getValue(0), 0).asLong() + 1);
    out_->ack(input);
  }

 private:
  OutputCollector* out_ = nullptr;
  KeyValueState* counts_ = nullptr;
};

StormTopology counting() {
  TopologyBuilder builder;
  builder.conf().put("teacup.guarantee", "exactly-once");
  builder.setSpout("words", testkit::FixedTupleSpout({"word"}, {}));
  builder.setBolt("count", Count(), 2).fieldsGrouping("words", {"word"});
  return builder.createTopology();
}

TEST(Counting, IsTheSameWhateverGoesWrong) {
  testkit::checkConsistency(counting(), {.mockedSources = {{"words", {{"tea"}, {"cup"}, {"tea"}}}}});
}

TEST(Counting, IsRightOnAnyInput) {
  testkit::checkConsistency(counting(), {.generatedSources = testkit::GeneratedInputs()});
}

/// Adds up each shop's sales in windows of ten seconds.
StormTopology takings(int tasks = 2) {
  AggregateBolt sum = AggregateBolt().sum("cents", "takings");
  sum.withTumblingWindow(10s).withKeyFields({"shop"}).withTimestampField("time").withLag(5s);
  TopologyBuilder builder;
  builder.conf().put("teacup.guarantee", "exactly-once");
  builder.setSpout("sales", gallery::Source({"shop", "time", "cents"}));
  builder.setBolt("sum", sum, tasks).fieldsGrouping("sales", {"shop"});
  return builder.createTopology();
}

TEST(Counting, TakesGeneratorsOfTheTestsOwn) {
  const auto inputs = testkit::GeneratedInputs()
                          .withField("shop", testkit::gen::oneOf({"Lyon", "Paris"}))
                          .withField("cents", [](Random& random) { return 50 * random.below(20); })
                          .withDisorder(3s);
  testkit::checkConsistency(takings(), {.generatedSources = inputs}, {.schedules = 100}).requireAllReached();
}

TEST(Counting, AgreesWithAPlainFunction) {
  const auto countWords = [](const testkit::RunInputs& inputs) {
    std::map<Value, int> counts;
    for (const Values& tuple : inputs.of("words")) ++counts[tuple[0]];
    std::vector<Values> entries;
    entries.reserve(counts.size());
    for (const auto& [word, count] : counts) entries.push_back({word, count});
    return entries;
  };
  testkit::checkConsistency(
      counting(), {.generatedSources = testkit::GeneratedInputs()},
      {.outputs = {testkit::Output::stateOf("count").expecting(countWords)}, .schedules = 100});
}

TEST(Counting, GoesOnInANewVersion) {
  const StormTopology released = takings(2);
  const StormTopology next = takings(3);
  testkit::checkUpgrade(released, next, {.generatedSources = testkit::GeneratedInputs()}, {.schedules = 100});
}

TEST(Takings, FireWhenTheWatermarkSaysSo) {
  testkit::ScriptedRun run(takings());
  run.send("sales", {"Lyon", 1000, 350}).send("sales", {"Lyon", 12'000, 100}).send("sales", {"Lyon", 9000, 50});
  run.advanceWatermark(9999);
  EXPECT_THAT(run.takeTuples("sum"), testkit::TuplesAre({}));
  run.advanceWatermark(10'000);
  EXPECT_THAT(run.takeTuples("sum"), testkit::TuplesAre({{"Lyon", 0, 10'000, 400}}));
  run.send("sales", {"Lyon", 2000, 999}).endInput();  // This sale is late.
  EXPECT_THAT(run.takeTuples("sum"), testkit::TuplesAre({{"Lyon", 10'000, 20'000, 100}}));
}

TEST(Counting, GoesBackToItsCheckpoint) {
  testkit::BoltHarness bolt{Count()};
  bolt.execute(testkit::testTuple({"tea"}));
  bolt.checkpoint();
  bolt.execute(testkit::testTuple({"tea"}));
  bolt.restore();
  EXPECT_EQ(bolt.state().get("tea"), Value(1));
}

TEST(Counting, AcksAtTheNextCheckpoint) {
  testkit::FeederSpout words({"word"});
  TopologyBuilder builder;
  builder.setSpout("words", words);
  builder.setBolt("count", Count()).fieldsGrouping("words", {"word"});

  LocalCluster cluster{Simulation{.seed = 7}};
  cluster.submitTopology("counting", {}, builder.createTopology());
  words.feed({"tea"}, /*messageId=*/1);
  cluster.waitForIdle();
  EXPECT_THAT(cluster.readTuples("counting", "words"), testkit::TuplesAre({{"tea"}}));
  EXPECT_TRUE(words.acked().empty());
  cluster.advanceClusterTime(1s);
  EXPECT_EQ(words.acked().size(), 1);
}

}  // namespace kit_example
