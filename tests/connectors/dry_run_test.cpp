// No call of the test kit writes outside the process, unless the test asks for that.
#include <teacup/connectors/kafka.hpp>
#include <teacup/connectors/sqlite.hpp>

#include "support.hpp"

namespace teacup::tests {
namespace {

class DryRuns : public testing::Test {
 protected:
  DryRuns() {
    query(database, "CREATE TABLE t (n, word)");
    query(database, "INSERT INTO t VALUES (7, 'precious')");
    builder.setSpout("spout", FixedTupleSpout({"n", "word"}, rows));
    builder.setBolt("file", FileSink(folder.path("out.csv")).withFields({"word"})).shuffleGrouping("spout");
    builder.setBolt("table", SqliteSink(database, "t").startingEmpty()).shuffleGrouping("spout");
    builder.conf()
        .put(keys::kGuarantee, "exactly-once")
        .put(keys::kStateProvider, "sqlite")
        .put(keys::kStateProviderConfig, folder.path("state.db"));
  }
  void expectNothingWritten() {
    EXPECT_THAT(query(database, "SELECT * FROM t"), TuplesAre({{7, "precious"}}));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("")), {}), 1);
  }

  TemporaryFolder folder;
  const std::string database = folder.path("prod.db");
  const std::vector<Values> rows{{1, "tea"}, {2, "cup"}};
  TopologyBuilder builder;
};

TEST_F(DryRuns, NoCallOfTheKitTouchesASinkOrAStateProvider) {
  const StormTopology topology = builder.createTopology();
  const auto check = [&](const testkit::CompletedTopology& result) {
    EXPECT_THAT(result.written("table"), TuplesAre(rows));
    EXPECT_THAT(result.written("file"), TuplesAre({{"tea"}, {"cup"}}));
  };
  check(completeTopology(topology));
  check(completeTopology(topology, {.realThreads = true}));
  testkit::explore(topology, {}, check, {.schedules = 5});
  EXPECT_FALSE(testkit::exhaust(topology, {}, check, {.schedules = 5}).failure);
  testkit::checkConsistency(topology, {}, {.schedules = 6});
  testkit::explore(
      [&](testkit::Trial& trial) {
        trial.cluster().submitTopology("t", {}, topology);
        trial.cluster().awaitCompletion("t");
      },
      {.schedules = 2});
  expectNothingWritten();
}

TEST_F(DryRuns, AProviderThatIsGivenAsAnObjectIsLeftAloneToo) {
  builder.setStateProvider(sqliteStateProvider(folder.path("other.db")));
  completeTopology(builder.createTopology());
  expectNothingWritten();
}

TEST_F(DryRuns, ExactlyOnceCaptureEachRowOnceUnderFaults) {
  forEachSeed(100, [&](std::uint64_t seed) {
    LocalCluster cluster(faultySimulation(seed, 0));
    EXPECT_THAT(completeTopology(cluster, builder.createTopology(), {.conf = quiet()}).written("table"),
                TuplesAre(rows));
  });
}

TEST_F(DryRuns, AHarnessCapturesWhatIsCommitted) {
  testkit::BoltHarness sink(SqliteSink(database, "t").startingEmpty(), exactlyOnce());
  for (const Values& row : rows) {
    sink.restore();
    sink.execute(testkit::testTuple({0, "lost"}, {.fields = {"n", "word"}}));
    sink.restore();
    sink.execute(testkit::testTuple(row, {.fields = {"n", "word"}}));
    sink.checkpoint();
  }
  EXPECT_THAT(sink.written(), TuplesAre(rows));
  expectNothingWritten();
}

TEST_F(DryRuns, AKafkaBoltGivesItsRecordsAndNeedsNoBroker) {
  const auto bolt = KafkaBolt(KafkaBrokers("127.0.0.1:1"), "teas").withMessageField("word");
  const auto result = completeTopology(pair(FixedTupleSpout({"n", "word"}, rows), bolt).createTopology());
  EXPECT_THAT(result.written("bolt"), TuplesAre({{"teas", nullptr, "tea"}, {"teas", nullptr, "cup"}}));
}

TEST_F(DryRuns, ATestCanAskForRealOutputs) {
  const auto result = completeTopology(builder.createTopology(), {.realOutputs = true});
  EXPECT_THAT(query(database, "SELECT * FROM t"), TuplesAre(rows));
  EXPECT_EQ(contentOf(folder.path("out.csv")), "word\ntea\ncup\n");
  EXPECT_TRUE(fs::exists(folder.path("state.db")));
  EXPECT_THAT(thrown([&] { result.written("table"); }), HasSubstr("without realOutputs"));
}

}  // namespace
}  // namespace teacup::tests
