// Where a job keeps its state if it names no place, and how that state keeps in step with its outputs.
#include <teacup/connectors/kafka.hpp>
#include <teacup/connectors/memory_kafka.hpp>
#include <teacup/connectors/sqlite.hpp>
#include <teacup/state/maintenance.hpp>

#include "support.hpp"
#include "tests/topology/show_window.hpp"

namespace teacup::tests {
namespace {

Config byDefault() { return quiet().put(keys::kGuarantee, "exactly-once"); }

class LastingState : public testing::Test {
 protected:
  /// Returns the failure, if any.
  static std::string run(const TopologyBuilder& builder, const Config& conf = byDefault()) {
    LocalCluster cluster{Simulation{}};
    return thrown([&] { runToTheEnd(cluster, builder, conf); });
  }
  TopologyBuilder toFile() const { return pair(FileSpout::lines(input), FileSink(output)); }
  TopologyBuilder toTable(const std::string& table = "t") const {
    return pair(FileSpout::lines(input), SqliteSink(database, table));
  }

  TemporaryFolder folder;
  const std::string input = folder.write("in.txt", "a\n");
  const std::string output = folder.path("out.txt");
  const std::string database = folder.path("out.db");
  const std::string succeeds = thrown([] {});
};

TEST_F(LastingState, TheStartSaysWhereTheStateIsAndWhetherTheJobResumes) {
  const Config usual = byDefault().put(keys::kLogLevel, "warn");
  EXPECT_THAT(logOf([&] { run(toFile(), usual); }), HasSubstr("/.out.txt.teacup-state\", and starts afresh"));
  EXPECT_THAT(logOf([&] { run(toFile(), usual); }), HasSubstr("resumes from checkpoint"));
  EXPECT_EQ(contentOf(output), "a\n");
}

TEST_F(LastingState, AJobThatAsksForMemoryStartsAgainEachTime) {
  for (int runs = 0; runs < 2; ++runs) run(toFile(), exactlyOnce());
  EXPECT_EQ(contentOf(output), "a\na\n");
}

TEST_F(LastingState, ALostStateOrALostOutputIsNoticedAndEachCureWorks) {
  for (const bool isFile : {true, false}) {
    const TopologyBuilder job = isFile ? toFile() : toTable();
    const std::string state = folder.path(isFile ? ".out.txt.teacup-state" : ".out.db.t.teacup-state");
    const auto rows = [&] {
      return isFile ? contentOf(output).size() / 2 : query(database, "SELECT * FROM t").size();
    };
    run(job);
    fs::remove(state);
    EXPECT_THAT(run(job), HasSubstr("this state is empty"));
    acceptState(sqliteStateProvider(state));
    for (int runs = 0; runs < 2; ++runs) EXPECT_EQ(run(job), succeeds);
    EXPECT_EQ(rows(), 2);

    fs::remove(isFile ? output : database);
    EXPECT_THAT(run(job), AllOf(HasSubstr("has gone"), HasSubstr("teacup state reset " + state)));
    resetState(sqliteStateProvider(state));
    EXPECT_EQ(run(job), succeeds);
    EXPECT_EQ(rows(), 1);
  }
}

TEST_F(LastingState, AnOldStateIsNoticedInTheFilesOfTasksThatItNeverHad) {
  const auto state = [&](const char* name) { return sqliteStateProvider(folder.path(name)); };
  run(toFile(), withStateIn(folder));
  copyState(state("state.db"), state("backup.db"));
  append(input, "b\n");
  run(pair(FileSpout::lines(input), FileSink(output), 2), withStateIn(folder));
  copyState(state("backup.db"), state("state.db"));
  EXPECT_THAT(run(toFile(), withStateIn(folder)), HasSubstr("would be written twice"));
}

TEST_F(LastingState, APartitionThatLagsIsNotLateWhenItGoesToAnotherTask) {
  // The two topics deal their partitions out in opposite ways.
  for (const std::string topic : {"a", "b"}) {
    const MemoryKafka kafka;
    kafka.createTopic(topic, 2);
    TopologyBuilder builder;
    builder.setSpout("spout", KafkaSpout(KafkaSpoutConfig(kafka, {topic}).setOutputFields({"timestamp"})));
    builder.setBolt("window", windowed(ShowWindow()).withTumblingWindow(1s).withTimestampField("timestamp"))
        .globalGrouping("spout");
    LocalCluster cluster{Simulation{}};
    cluster.submitTopology("t", exactlyOnce(), builder.createTopology());
    for (const std::int64_t time : {1000, 2000, 3000}) {
      kafka.send(topic, {.timestamp = 100'000 + time, .partition = 0});
      if (time != 2000) kafka.send(topic, {.timestamp = time, .partition = 1});
      cluster.advanceClusterTime(2s);
      if (time == 1000) cluster.rebalance("t", {.num_tasks = {{"spout", 2}}});
    }
    EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("window").emitted, 1);
    EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("window").late, 0);
  }
}

TEST_F(LastingState, AJobThatLosesSightOfItsDefaultStateIsRefused) {
  TopologyBuilder both = toTable();
  both.setBolt("a file", FileSink(output)).shuffleGrouping("spout");
  run(both);
  EXPECT_THAT(run(toTable()), HasSubstr("with another state, which was in"));
  EXPECT_THAT(run(both, withStateIn(folder)), HasSubstr("with another state, which was in"));
}

TEST_F(LastingState, ADefaultStateIsNotTakenOverByAnotherTopologyOrForgottenWithoutExactlyOnce) {
  run(toTable());
  EXPECT_THAT(run(toTable(), quiet()), HasSubstr("exactly once is turned off"));
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("other", byDefault(), toTable().createTopology());
  EXPECT_THAT(thrown([&] { cluster.awaitCompletion("other"); }), HasSubstr("belongs to topology \"t\""));
  cluster.submitTopology("third", withStateIn(folder), toTable().createTopology());
  cluster.awaitCompletion("third");
  EXPECT_THAT(query(database, "SELECT * FROM t"), TuplesAre({{"a"}, {"a"}}));
}

TEST_F(LastingState, KafkasOffsetsAreNotFollowedWithoutTheStateThatGoesWithThem) {
  for (const char* guarantee : {"at-least-once", "exactly-once"}) {
    const TemporaryFolder own;
    const MemoryKafka kafka;
    kafka.createTopic("in");
    const TopologyBuilder job = pair(KafkaSpout(KafkaSpoutConfig(kafka, {"in"}).setStopAtEnd()), Tally());
    const auto state = [&](const char* name = "state.db") { return sqliteStateProvider(own.path(name)); };
    const auto countAfterOneMore = [&] {
      kafka.send("in", {.value = "tea"});
      std::string outcome = run(job, withStateIn(own).put(keys::kGuarantee, guarantee));
      if (outcome == succeeds)
        forEachStateEntry(state(), "bolt", [&](const StateEntry& entry) { outcome = entry.value.toString(); });
      return outcome;
    };
    EXPECT_EQ(countAfterOneMore(), "1");
    fs::remove(own.path("state.db"));
    EXPECT_THAT(countAfterOneMore(), HasSubstr("this state lacks the records before it"));
    resetState(state());
    EXPECT_EQ(countAfterOneMore(), "3");
    copyState(state(), state("backup.db"));
    EXPECT_EQ(countAfterOneMore(), "4");
    copyState(state("backup.db"), state());
    if (guarantee == std::string_view("exactly-once")) {
      EXPECT_EQ(countAfterOneMore(), "5");
      dropState(state(), "spout");
      EXPECT_EQ(countAfterOneMore(), "11");
    } else {
      EXPECT_THAT(countAfterOneMore(), HasSubstr("a later checkpoint than the state"));
      acceptState(state());
      EXPECT_EQ(countAfterOneMore(), "5");
    }
  }
}

TEST_F(LastingState, TwoJobsOfOneNameShareADatabaseButASecondCopyIsRefused) {
  const std::string lines = std::string(1 << 19, 'x') + "\n";
  folder.write("in.txt", lines + lines + lines);
  const Config unhurried = byDefault().put(keys::kCheckpointInterval, 60'000);
  LocalCluster first{Simulation{}};
  first.submitTopology("t", unhurried,
                       pair(FileSpout::lines(input).following(), SqliteSink(database, "first")).createTopology());
  first.advanceClusterTime(1s);
  ASSERT_THAT(query(database, "SELECT owner FROM teacup_staged"), testing::Not(IsEmpty()));
  EXPECT_EQ(run(toTable("second")), succeeds);
  EXPECT_THAT(run(toTable("first")), HasSubstr("is in use"));
  first.killTopology("t");
  EXPECT_THAT(query(database, "SELECT (SELECT count(*) FROM first), count(*) FROM second"), TuplesAre({{3, 3}}));
}

TEST_F(LastingState, AtLeastOnceASecondCopyIsRefusedBeforeItsFirstTuple) {
  const Config conf = withStateIn(folder, quiet());
  const auto holder = sqliteStateProvider(folder.path("state.db"));
  holder->open();
  TopologyBuilder builder = pair(numbers(100), FileSink(output));
  builder.setBolt("tally", Tally()).shuffleGrouping("spout");
  forEachSeed(10, [&](std::uint64_t seed) {
    LocalCluster cluster{Simulation{.seed = seed}};
    EXPECT_THAT(thrown([&] { runToTheEnd(cluster, builder, conf); }), HasSubstr("is in use"));
    EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("spout").emitted, 0);
  });
}

TEST_F(LastingState, AnOffsetIsNotCommittedWhileASinkStillOwesItsRows) {
  struct Stuck : Ledger {
    void commitTransaction(const Value&) override { teacup::sleep(1h); }
  };
  const MemoryKafka kafka;
  kafka.createTopic("in");
  kafka.send("in", {.value = "tea"});
  for (int runs = 0; runs < 2; ++runs) {
    LocalCluster cluster{Simulation{}};
    const KafkaSpout spout(KafkaSpoutConfig(kafka, {"in"}).setGroupId("g"));
    cluster.submitTopology("t", withStateIn(folder), pair(spout, Stuck()).createTopology());
    cluster.advanceClusterTime(40s);
    EXPECT_EQ(kafka.committed("g", "in", 0), 0);
  }
}

TEST_F(LastingState, KafkasPositionsAndOwedCommitsFollowARescaleAndAnOldStateIsNoticed) {
  forEachSeed(10, [&](std::uint64_t seed) {
    const TemporaryFolder own;
    const MemoryKafka kafka;
    kafka.createTopic("in", 5);
    kafka.createTopic("out");
    TopologyBuilder builder;
    builder.setSpout("spout", KafkaSpout(KafkaSpoutConfig(kafka, {"in"}).setStopAtEnd()), 2);
    builder.setBolt("bolt", KafkaBolt(kafka, "out").withMessageField("value"), 3).shuffleGrouping("spout");
    const Config conf = withStateIn(own).put(keys::kCheckpointInterval, 20);
    const auto send = [&](int first) {
      for (int n = first; n < first + 50; ++n) kafka.send("in", {.value = std::to_string(n), .partition = n % 5});
    };
    send(0);
    LocalCluster cluster{variedSimulation(seed)};
    cluster.submitTopology("t", conf, builder.createTopology());
    for (const int tasks : {3, 1, 4}) {
      cluster.advanceClusterTime(std::chrono::milliseconds(21 + seed));
      cluster.rebalance("t", {.wait_secs = 0, .num_tasks = {{"spout", tasks}, {"bolt", tasks}}});
    }
    cluster.awaitCompletion("t");
    copyState(sqliteStateProvider(own.path("state.db")), sqliteStateProvider(own.path("backup.db")));
    cluster.killTopology("t");
    send(50);
    EXPECT_EQ(run(builder, conf), succeeds);
    std::set<std::string> values;
    for (const MemoryKafka::Record& record : kafka.read("out")) EXPECT_TRUE(values.insert(*record.value).second);
    EXPECT_EQ(values.size(), 100);

    copyState(sqliteStateProvider(own.path("backup.db")), sqliteStateProvider(own.path("state.db")));
    EXPECT_THAT(run(builder, conf), HasSubstr("the topic \"out\" has rows of a later checkpoint"));
    acceptState(sqliteStateProvider(own.path("state.db")));
    for (int runs = 0; runs < 2; ++runs) EXPECT_EQ(run(builder, conf), succeeds);
  });
}

}  // namespace
}  // namespace teacup::tests
