#include <sqlite3.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

/// Keeps each number as a key; a negative one removes its opposite.
struct Remember : BaseStatefulBolt {
  explicit Remember(Notes<std::string>* calls = nullptr) : notes(calls) {}
  void note(const std::string& call) const {
    if (notes != nullptr) notes->add(call);
  }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { note(text::cat("init ", (state = &given)->size())); }
  void prePrepare(std::int64_t txid) override { note(text::cat("prepare ", txid)); }
  void preCommit(std::int64_t txid) override { note(text::cat("commit ", txid)); }
  void preRollback() override { note("rollback"); }
  void execute(const Tuple& input) override {
    input.getLong(0) < 0 ? state->remove(-input.getLong(0)) : state->put(input.getValue(0), std::string(100, 'v'));
    out->ack(input);
  }
  Notes<std::string>* notes;
  OutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

Config onSqlite(const std::string& path) {
  return forReal().put(keys::kStateProvider, "sqlite").put(keys::kStateProviderConfig, path);
}

std::set<Value> keysIn(StateProvider& provider, int tasks) {
  std::set<Value> keys;
  for (int index = 0; index < tasks; ++index)
    provider.load({"bolt", index}, [&](const Value& key, const Value&) { keys.insert(key); });
  return keys;
}

TEST(StatefulBolts, TheBuilderAddsTheCheckpointGraph) {
  TopologyBuilder builder = pair(numbers(1), relay());
  builder.setBolt("state", Remember()).shuffleGrouping("bolt");
  const StormTopology topology = builder.createTopology();
  EXPECT_EQ(topology.bolts.at("bolt").common.inputs.at({"$checkpointspout", "$checkpoint"}).kind,
            Grouping::Kind::All);
  EXPECT_TRUE(topology.bolts.at("state").common.inputs.contains({"bolt", "$checkpoint"}));
}

TEST(StatefulBolts, InputsAreAckedOnlyAfterTheCommit) {
  Notes<std::string> calls;
  FeederSpout feeder({"n"});
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", {}, pair(feeder, Remember(&calls)).createTopology());
  feeder.feed({1}, 1);
  cluster.advanceClusterTime(999ms);
  EXPECT_THAT(feeder.acked(), IsEmpty());
  cluster.advanceClusterTime(1ms);
  EXPECT_THAT(feeder.acked(), ElementsAre(1));
  cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id);
  cluster.waitForIdle();
  EXPECT_THAT(calls.items(), ElementsAre("init 0", "prepare 0", "commit 0", "init 1"));
}

TEST(StatefulBolts, ACheckpointSpoutThatRestartsInNoTimeRollsNothingBack) {
  Notes<std::string> calls;
  FeederSpout feeder({"n"});
  const StormTopology topology = pair(feeder, Remember(&calls)).createTopology();
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", Config().setNumWorkers(8), topology);
  cluster.submitTopology(
      "t", Config().setNumWorkers(8).put(keys::kUpgrade, true).put(keys::kUpgradeComponent, "$checkpointspout"),
      topology);
  feeder.feed({1}, 1);
  cluster.advanceClusterTime(1s);
  EXPECT_THAT(feeder.acked(), ElementsAre(1));
  EXPECT_THAT(calls.items(), ElementsAre("init 0", "prepare 0", "commit 0", "prepare 1", "commit 1"));
}

TEST(StatefulBolts, NoAckedTupleIsMissingWhereverWorkersDie) {
  for (std::uint64_t seed = 0; seed < seedCount(150); ++seed) {
    SCOPED_TRACE(seed);
    std::vector<Values> rows(20);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {i};
    const auto provider = memoryStateProvider();
    TopologyBuilder builder;
    builder.setSpout("spout", FixedTupleSpout({"n"}, rows, true));
    builder
        .setBolt("slow",
                 Bolt({"n"},
                      [](const Tuple& input, OutputCollector& out) {
                        teacup::sleep(300ms);
                        out.emit(input, input.getValues());
                        out.ack(input);
                      }),
                 2)
        .shuffleGrouping("spout");
    builder.setBolt("bolt", Remember(), 2).fieldsGrouping("slow", {"n"});
    builder.setStateProvider(provider);
    struct AckedMeansStored : ITaskHook {
      StateProvider* provider = nullptr;
      void spoutAck(const Value& id) override {
        EXPECT_TRUE(id.is(Value::Type::String) || keysIn(*provider, 2).contains(id)) << id;
      }
    } hook;
    hook.provider = provider.get();
    builder.addTaskHook(hook);
    const std::vector<Fault> faults{Fault::killWorker("", 0.03, 4), Fault::drop("", "", 0.005, 2),
                                    Fault::duplicate("", "", 0.01, 3)};
    completeTopology(builder.createTopology(), {.seed = seed,
                                                .conf = quiet().setNumWorkers(3),
                                                .faults = faults,
                                                .tuning = EngineTuning::drawn(seed, true)});
    EXPECT_EQ(keysIn(*provider, 2).size(), rows.size());
  }
}

TEST(StatefulBolts, AnErrorFromTheProvidersCloseIsReported) {
  struct Unclosable : StateProvider {
    Commit open() override { return {}; }
    void load(const StateOwner&, const std::function<void(Value, Value)>&) override {}
    void commit(const Commit&, const StateChanges&) override {}
    void close() override { throw Error("the lid is stuck"); }
  };
  TopologyBuilder builder = pair(numbers(3), Remember());
  builder.setStateProvider(std::make_shared<Unclosable>());
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", {}, builder.createTopology());
  cluster.awaitCompletion("t");
  EXPECT_THAT(logOf([&] { cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id); }),
              HasSubstr("the lid is stuck"));
  EXPECT_THAT(logOf([&] { cluster.killTopology("t"); }), HasSubstr("the lid is stuck"));
  EXPECT_EQ(cluster.failureCount(), 1);
}

TEST(StatefulBolts, AProviderMaySleepInEachOfItsCalls) {
  struct Slow : StateProvider {
    Commit open() override { return teacup::sleep(1ms), Commit(); }
    void load(const StateOwner&, const std::function<void(Value, Value)>&) override { teacup::sleep(1ms); }
    void commit(const Commit&, const StateChanges&) override { teacup::sleep(1ms); }
    void close() override { teacup::sleep(1ms); }
  };
  TopologyBuilder builder = pair(numbers(3), Remember(), 3);
  builder.setStateProvider(std::make_shared<Slow>());
  for (const bool realThreads : {false, true})
    EXPECT_EQ(completeTopology(builder.createTopology(), {.realThreads = realThreads}).acked("spout").size(), 3);
}

TEST(StatefulBolts, StormsNameForTheProviderInMemoryServes) {
  const Config conf = Config().put(keys::kStateProvider, "org.apache.storm.state.InMemoryKeyValueStateProvider");
  EXPECT_EQ(completeTopology(pair(numbers(3), Remember()).createTopology(), {.conf = conf}).acked("spout").size(),
            3);
}

TEST(StatefulBolts, ACheckpointCarriesOnlyWhatChanged) {
  struct Counting : StateProvider {
    std::vector<std::size_t> sizes;
    Commit open() override { return {}; }
    void load(const StateOwner&, const std::function<void(Value, Value)>&) override {}
    void commit(const Commit& commit, const StateChanges& changes) override {
      const auto own = changes.find({"bolt", 0});
      if (commit.txid >= 0) sizes.push_back(own != changes.end() ? own->second.size() : 0);
    }
  };
  const auto provider = std::make_shared<Counting>();
  FeederSpout feeder({"n"});
  TopologyBuilder builder = pair(feeder, Remember());
  builder.setStateProvider(provider);
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", {}, builder.createTopology());
  for (const int count : {100, 2, 0}) {
    for (int i = 0; i < count; ++i) feeder.feed({i});
    cluster.advanceClusterTime(1s);
  }
  EXPECT_THAT(provider->sizes, ElementsAre(100, 2, 0));
}

class SqliteState : public testing::Test {
 protected:
  void run(std::int64_t count) {
    completeTopology(pair(numbers(count), Remember(&calls)).createTopology(), {.conf = onSqlite(path)});
  }
  std::string refusal(std::int64_t count = 1) {
    return thrown<TopologyFailedException>([&] { run(count); });
  }
  std::set<Value> stored() const {
    const auto provider = sqliteStateProvider(path);
    provider->open();
    return keysIn(*provider, 1);
  }
  void edit(const char* sql) const {
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }

  TemporaryFolder folder;
  std::string path = folder.path("it's state.db");
  Notes<std::string> calls;
};

TEST_F(SqliteState, OutlivesTheClusterWithItsRemovals) {
  run(3);
  completeTopology(pair(FixedTupleSpout({"n"}, {{-2}, {7}}), Remember(&calls)).createTopology(),
                   {.conf = onSqlite(path), .realThreads = true});
  EXPECT_THAT(calls.items(), testing::Contains("init 3"));
  EXPECT_THAT(stored(), ElementsAre(0, 1, 7));
}

TEST_F(SqliteState, Version1Opens) {
  edit(readTextFile(TEACUP_ROOT "/tests/data/state-v1.sql", 1 << 20).c_str());
  const auto provider = sqliteStateProvider(path);
  EXPECT_EQ(provider->open().txid, 1);
  std::map<Value, Value> counts;
  provider->load({"count", 0}, [&](const Value& word, const Value& count) { counts[word] = count; });
  EXPECT_EQ(counts, (std::map<Value, Value>{{"a", 2}, {"b", 1}}));
}

TEST_F(SqliteState, AProgramThatIsRefusedLeavesVersion1AsItWas) {
  edit(readTextFile(TEACUP_ROOT "/tests/data/state-v1.sql", 1 << 20).c_str());
  const std::string before = contentOf(path);
  EXPECT_THAT(refusal(), HasSubstr("teacup state rename"));
  EXPECT_EQ(contentOf(path), before);
}

TEST_F(SqliteState, HoldsWhatAMapWouldAndStaysSmallAsKeysComeAndGo) {
  const auto provider = sqliteStateProvider(path);
  provider->open();
  Random random(1);
  std::set<Value> model;
  for (int round = 0; round < 40; ++round) {
    std::vector<StateChange> changes;
    for (std::size_t key = random.below(3); key < 3000; key += 1 + random.below(5)) {
      const Value name = key;
      const bool removes = random.below(2) == 0;
      changes.push_back({name, removes ? std::nullopt : std::optional<Value>(std::string(100, 'v'))});
      model.erase(name);
      if (!removes) model.insert(name);
    }
    provider->commit({round}, {{{"bolt", 0}, changes}});
  }
  provider->close();
  EXPECT_EQ(stored(), model);
  EXPECT_LT(std::filesystem::file_size(path), 5 * model.size() * 100);
}

TEST_F(SqliteState, ASecondUserIsRefused) {
  run(3);
  const auto holder = sqliteStateProvider(path);
  holder->open();
  EXPECT_THAT(refusal(), HasSubstr("is in use"));
  EXPECT_EQ(keysIn(*holder, 1).size(), 3);
}

TEST_F(SqliteState, ANewerOrDamagedFileIsRefused) {
  run(3);
  edit("UPDATE blocks SET task = task + 1");
  EXPECT_THAT(refusal(), HasSubstr("is damaged"));
  edit("UPDATE blocks SET task = task - 1, changes = x'01010101'");
  EXPECT_THAT(refusal(), HasSubstr("is damaged"));
  edit("PRAGMA user_version = 3");
  EXPECT_THAT(refusal(), HasSubstr("format version 3"));
  writeTextFile(path, std::string(5000, 'x'));
  EXPECT_THAT(refusal(), HasSubstr("is damaged"));
  EXPECT_EQ(std::filesystem::file_size(path), 5000);
}

TEST_F(SqliteState, AFileThatIsCutShortIsRefusedAndLeftAsItIs) {
  run(300);
  const std::uintmax_t whole = std::filesystem::file_size(path);
  for (const std::uintmax_t length : {whole - 1, whole - 4096, 4096UL, 100UL, 1UL}) {
    std::filesystem::resize_file(path, length);
    EXPECT_THAT(refusal(), HasSubstr("is damaged")) << length;
    EXPECT_EQ(std::filesystem::file_size(path), length);
  }
}

TEST_F(SqliteState, AWriteThatFindsNoRoomLeavesTheLastCommit) {
  run(3);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{std::filesystem::file_size(path) + 20'000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = refusal(1000);
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(message, AllOf(HasSubstr("state.db"), HasSubstr("cannot be")));
  EXPECT_EQ(stored().size(), 3);
}

}  // namespace
}  // namespace teacup::tests
