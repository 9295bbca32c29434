// Event time by hand, and the tables in which a task shows what it holds.
#include "examples/tests/gallery_of_state_and_time.hpp"
#include "tests/localcluster/kit_components.hpp"

namespace teacup::tests::scripted {
namespace {

using testkit::ScriptedRun;
using testkit::TuplesAre;

/// Counts the tuples of "a" and "b", which come through two tasks of a relay.
StormTopology countingWindows(const std::function<void(AggregateBolt&)>& shape, bool hasBarriers = true) {
  AggregateBolt count = AggregateBolt().count("n");
  count.withTimestampField("time").withLag(2s).withLateTupleStream("late");
  shape(count);
  TopologyBuilder builder;
  builder.conf().put(keys::kBarriers, hasBarriers);
  for (const char* id : {"a", "b"}) builder.setSpout(id, gallery::Source({"time"}), 2);
  builder.setBolt("relay", basicBolt({"time"}, [](const Tuple& in, auto& out) { out.emit(in.getValues()); }), 2)
      .shuffleGrouping("a")
      .shuffleGrouping("b");
  builder.setBolt("count", count).globalGrouping("relay");
  return builder.createTopology();
}
void tumbling(AggregateBolt& bolt) { bolt.withTumblingWindow(10s); }

std::vector<ValueList> rowsOf(LocalCluster& cluster, const std::string& title, const ContentsQuery& query = {}) {
  std::vector<ValueList> rows;
  for (const TaskInfo& task : cluster.getTopologyInfo("test").tasks) {
    if (task.component != "count") continue;
    for (const ContentsTable& table : cluster.taskContents("test", task.id, query)) {
      if (table.title == title) rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    }
  }
  return rows;
}

TEST(ScriptedRun, OnlyTheScriptMovesTheWatermark) {
  for (const bool hasBarriers : {true, false}) {
    ScriptedRun run(countingWindows(tumbling, hasBarriers));
    run.send("a", {1000}).send("a", {50'000}).send("b", {51'000}).send("b", {2000}).advanceClock(20s);
    run.advanceWatermark("a", 10'000);
    EXPECT_THAT(run.takeTuples("count"), TuplesAre({}));
    run.advanceWatermark("b", 10'000);
    EXPECT_THAT(run.takeTuples("count"), TuplesAre({{0, 10'000, 2}}));
    run.send("a", {10'000}).send("a", {10'001}).advanceWatermark(20'000);
    EXPECT_THAT(run.takeTuples("count", "late"), TuplesAre({{Value::list({10'000})}}));
    EXPECT_THAT(run.takeTuples("count"), TuplesAre({{10'000, 20'000, 1}}));
    EXPECT_THAT(run.endInput().takeTuples("count"), TuplesAre({{40'000, 50'000, 1}, {50'000, 60'000, 1}}));
  }
}

TEST(ScriptedRun, RecordsMoveTheWatermarkIfItIsAskedFor) {
  ScriptedRun run(countingWindows(tumbling), {.watermarksFromRecords = true});
  run.send("a", {1000}).send("a", {12'001}).advanceClock(2s);
  EXPECT_THAT(run.takeTuples("count"), TuplesAre({}));
  EXPECT_THAT(run.advanceClock(5s).takeTuples("count"), TuplesAre({{0, 10'000, 1}}));  // "b" is now idle.
}

TEST(ScriptedRun, OpenWindowsAndTheWatermarkOutliveACrash) {
  ScriptedRun run(countingWindows(tumbling));
  run.send("a", {11'000}).advanceWatermark(10'000).advanceClock(1500ms).send("a", {12'000}).crash();
  run.send("b", {5000}).advanceWatermark(20'000);
  EXPECT_THAT(run.takeTuples("count"), TuplesAre({{10'000, 20'000, 2}}));
  const Counts relay = run.cluster().getTopologyInfo("test").countsOf("relay");
  EXPECT_EQ(relay.executed, 4);
  EXPECT_EQ(relay.undoneExecutes, 1);
  EXPECT_THAT(run.cluster().findEvents("test", {.kinds = {TraceEvent::Kind::Rollback}}).at(0).text,
              HasSubstr("so all go back to checkpoint 0"));
}

TEST(ScriptedRun, TimersFireAndStateShows) {
  ScriptedRun run(gallery::timerTakesLaterRecords(true).topology);
  run.send("in", {"ann", 1000}).send("in", {"ann", 61'000});
  EXPECT_THAT(run.stateOf("count"),
              TuplesAre({{Value::list({"ann", 60'000}), 1}, {Value::list({"ann", 120'000}), 1}}));
  EXPECT_THAT(run.advanceWatermark(60'000).takeTuples("count"), TuplesAre({{"ann", 60'000, 1}}));
  EXPECT_EQ(rowsOf(run.cluster(), "Timers"), (std::vector<ValueList>{{"ann", 120'000, "the watermark"}}));
}

TEST(ScriptedRun, MistakesAreNamed) {
  ScriptedRun run(countingWindows(tumbling));
  EXPECT_THAT(thrown([&] { run.send("c", {1}); }), HasSubstr("only [a, b]"));
  EXPECT_THAT(thrown([&] { run.send("a", {1, 2}); }), HasSubstr("has 1 field"));
  EXPECT_THAT(thrown([&] { run.advanceWatermark(5).advanceWatermark(4); }),
              HasSubstr("cannot go back from 5 to 4"));
  EXPECT_THAT(thrown([&] { run.stateOf("relay"); }), HasSubstr("is not stateful"));
  EXPECT_THAT(thrown([&] { run.endInput().send("a", {1}); }), HasSubstr("has ended"));
}

// The judge is the engine itself: the windows that are shown as open must be those that fire at the end.
TEST(TaskContents, TheOpenWindowsAreThoseThatGoOnToFire) {
  const std::vector<std::function<void(AggregateBolt&)>> shapes = {
      tumbling, [](AggregateBolt& bolt) { bolt.withWindow(10s, 4s).withStartIncluded(); },
      [](AggregateBolt& bolt) { bolt.withSessionWindow(3s); }};
  for (std::uint64_t seed = 0; seed < seedCount(12); ++seed) {
    ScriptedRun run(countingWindows(shapes[seed % shapes.size()]));
    Random random(seed);
    for (int i = 0; i < 10; ++i) run.send("a", {random.below(60'000)});
    run.advanceWatermark(static_cast<std::int64_t>(random.below(30'000))).takeTuples("count");
    std::vector<Values> shown;
    for (const ValueList& row : rowsOf(run.cluster(), "Open windows", {.rowsOnAPage = 100}))
      shown.push_back({row[1], row[2]});
    std::vector<Values> fired;
    for (const Values& result : run.endInput().takeTuples("count")) fired.push_back({result[0], result[1]});
    EXPECT_THAT(shown, TuplesAre(fired)) << seed;
  }
}

TEST(TaskContents, ARunningTaskGivesItsStateInPages) {
  std::vector<Values> words;
  words.reserve(50);
  for (int word = 0; word < 50; ++word) words.push_back({word});
  TopologyBuilder builder;
  builder.setSpout("in", testkit::FixedTupleSpout({"key"}, words));
  builder.setBolt("count", kit::StatefulCount()).globalGrouping("in");
  LocalCluster cluster;
  cluster.submitTopology("test", {}, builder.createTopology());
  cluster.awaitCompletion("test");
  std::set<ValueList> rows;
  for (const std::size_t first : {0, 20, 40}) {
    for (const ValueList& row : rowsOf(cluster, "State", {.firstRows = {{"State", first}}}))
      EXPECT_TRUE(rows.insert(row).second);
  }
  EXPECT_EQ(rows.size(), 50);
}

}  // namespace
}  // namespace teacup::tests::scripted
