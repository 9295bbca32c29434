// The parts of the test kit that docs/testing.md shows.
#include <gtest/gtest.h>
#include <teacup/testkit.hpp>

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
