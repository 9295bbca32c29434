// What the connectors keep in a topology's state, as version 1 has it. These must keep opening.
#include <teacup/connectors/kafka.hpp>
#include <teacup/connectors/sqlite.hpp>

#include "support.hpp"

namespace teacup::tests {
namespace {

Bytes bytesOf(std::string_view text) { return {text.begin(), text.end()}; }

/// Runs a spout into a sink, exactly once, from a checkpoint with these entries.
template <class Source, class Sink>
void resume(const Source& spout, const std::vector<StateChange>& ofSpout, const Sink& bolt, const Value& prepared) {
  const auto provider = memoryStateProvider();
  provider->commit({7, {{"spout", 1}, {"bolt", 1}}},
                   {{{"spout", 0}, ofSpout}, {{"bolt", 0}, {{"prepared", prepared}}}});
  TopologyBuilder builder = pair(spout, bolt);
  builder.setStateProvider(provider);
  LocalCluster cluster{Simulation{}};
  runToTheEnd(cluster, builder, exactlyOnce());
}

class StoredConnectors : public testing::Test {
 protected:
  TemporaryFolder folder;
  const std::string lines = folder.write("in", "old\nnew\n");
  const std::vector<StateChange> afterFirstLine{
      {"format", 1}, {0, Value::list({lines, 1, 1, 4, 2, 1, false, bytesOf("old\n"), bytesOf("old\n")})}};
};

TEST_F(StoredConnectors, AFileSinkFinishesACommitThatWasCutShort) {
  folder.write("out.csv", "line\nol");
  folder.write(".out.csv.teacup-staged-7", "old\n");
  resume(FileSpout::lines(lines), afterFirstLine, FileSink(folder.path("out.csv")),
         Value::list({1, 7, 0, "line\n", 4}));
  EXPECT_EQ(contentOf(folder.path("out.csv")), "line\nold\nnew\n");
}

TEST_F(StoredConnectors, AnSqliteSinkMakesTheCommitThatIsOwed) {
  const std::string database = folder.path("out.db");
  query(database, "CREATE TABLE teacup_staged (owner TEXT NOT NULL, txid INTEGER NOT NULL, rows BLOB)");
  query(database, R"(INSERT INTO teacup_staged VALUES ('["t","bolt",0]', 7, x'010403000000000000006f6c64'))");
  resume(FileSpout::lines(lines), afterFirstLine, SqliteSink(database, "t"),
         Value::list({1, 7, Value::list({"line"})}));
  EXPECT_THAT(query(database, "SELECT line FROM t"), TuplesAre({{"old"}, {"new"}}));
}

TEST_F(StoredConnectors, AKafkaBoltSendsWhatIsOwedUnlessKafkaMayHaveForgotten) {
  const MemoryKafka kafka;
  for (const char* topic : {"in", "o"}) kafka.createTopic(topic);
  for (const char* value : {"old", "new"}) kafka.send("in", {.value = value, .timestamp = 5});
  const Bytes records{1, 4, 1, 0, 0, 0, 0, 0, 0, 0, 'o', 0, 4, 3, 0, 0, 0, 0, 0, 0, 0, 'o', 'l', 'd'};
  const auto run = [&](std::int64_t preparedAt) {
    resume(KafkaSpout(KafkaSpoutConfig(kafka, {"in"}).setStopAtEnd()),
           {{"format", 1}, {Value::list({"in", 0}), Value::list({1, 0, 0, 5})}},
           KafkaBolt(kafka, "o").withMessageField("value"), Value::list({1, "marker", "o", preparedAt, records}));
  };
  EXPECT_THAT(thrown([&] { run(-8 * 24h / 1ms); }), HasSubstr("over a week old"));
  run(0);
  std::vector<std::string> values;
  for (const MemoryKafka::Record& record : kafka.read("o")) values.push_back(*record.value);
  EXPECT_THAT(values, ElementsAre("old", "new"));
}

}  // namespace
}  // namespace teacup::tests
