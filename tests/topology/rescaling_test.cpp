// What becomes of a state when its program changes. tests/connectors/lives has the generated cases.
#include <teacup/state/maintenance.hpp>

#include "tests/topology/show_window.hpp"

namespace teacup::tests {
namespace {

using Entries = std::map<Value, Value>;

/// It is given each input, and the state to change.
struct Writing : BaseStatefulBolt {
  using Write = void (*)(std::int64_t n, KeyValueState& state);
  explicit Writing(Write function, Rescaler forTasks = nullptr) : write(function), rescaler(forTasks) {}

  Rescaler getRescaler() const override { return rescaler; }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void execute(const Tuple& input) override {
    write(input.getLong(0), *state);
    out->ack(input);
  }

  Write write;
  Rescaler rescaler;
  OutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

void increment(KeyValueState& state, const Value& key) { state.put(key, state.get(key, 0).asLong() + 1); }
void countByOwnKey(std::int64_t n, KeyValueState& state) { increment(state, n); }
void countByOtherKey(std::int64_t n, KeyValueState& state) { increment(state, text::cat("n", n)); }
void countAll(std::int64_t /*n*/, KeyValueState& state) { increment(state, "total"); }

/// A provider as a user writes one.
struct MapProvider : StateProvider {
  Commit open() override { return last; }
  void load(const StateOwner& owner, const std::function<void(Value, Value)>& add) override {
    for (const auto& [key, value] : tables[owner]) add(key, value);
  }
  void commit(const Commit& commit, const StateChanges& changes) override {
    for (const auto& [owner, changed] : changes) {
      for (const auto& [key, value] : changed) {
        tables[owner].erase(key);
        if (value) tables[owner][key] = *value;
      }
    }
    last = commit;
  }
  Commit last;
  std::map<StateOwner, Entries> tables;
};

class Rescaling : public testing::Test {
 protected:
  StormTopology topologyOf(const Writing& bolt, int tasks, const Grouping& grouping) const {
    TopologyBuilder builder;
    builder.setSpout("spout", numbers(8));
    builder.setBolt("bolt", bolt, tasks).grouping({"spout"}, grouping);
    builder.setStateProvider(provider);
    return builder.createTopology();
  }
  /// Gives the bolt the numbers below 8, and returns the failure.
  std::string run(const Writing& bolt, int tasks,
                  const Grouping& grouping = {Grouping::Kind::Fields, {"n"}}) const {
    return thrown([&] { completeTopology(topologyOf(bolt, tasks, grouping), {.conf = quiet()}); });
  }
  /// Returns the values of all tasks, in order.
  std::multiset<Value> values() const {
    std::multiset<Value> all;
    forEachStateEntry(provider, "bolt", [&](const StateEntry& entry) { all.insert(entry.value); });
    return all;
  }
  static std::multiset<Value> eight(int value) {
    const ValueList same(8, value);
    return {same.begin(), same.end()};
  }

  const std::shared_ptr<MapProvider> provider = std::make_shared<MapProvider>();
  const std::string succeeds = thrown([] {});
};

TEST_F(Rescaling, AnEntryFollowsTheInputsThatWroteItWhateverItsKey) {
  for (const int tasks : {2, 4, 3, 1, 5}) EXPECT_EQ(run(Writing(countByOtherKey), tasks), succeeds);
  EXPECT_EQ(values(), eight(5));
}

TEST_F(Rescaling, ATasksOwnEntryIsRefusedByNameUnlessTheBoltDealsItOut) {
  run(Writing(countAll), 2);
  EXPECT_THAT(run(Writing(countAll), 3),
              AllOf(HasSubstr("bolt \"bolt\" cannot go from 2 tasks to 3"), HasSubstr("\"total\"")));
  const IStateful::Rescaler addUp = [](const std::vector<StateEntries>& before, int tasks) {
    std::vector<StateEntries> after(static_cast<std::size_t>(tasks));
    after[0]["total"] = before[0].at("total").asLong() + before[1].at("total").asLong();
    return after;
  };
  EXPECT_EQ(run(Writing(countAll, addUp), 1), succeeds);
  EXPECT_THAT(values(), ElementsAre(16));
}

TEST_F(Rescaling, BehindAShuffleEntriesStayWithTheirTasksUntilTwoWouldMeet) {
  for (const int tasks : {1, 2}) EXPECT_EQ(run(Writing(countAll), tasks, {}), succeeds);
  EXPECT_THAT(values(), ElementsAre(4, 12));
  EXPECT_THAT(run(Writing(countAll), 1, {}), HasSubstr("getRescaler"));
}

TEST_F(Rescaling, OneTaskBehindAShuffleMayBecomeSeveralBehindItsKeys) {
  run(Writing(countByOwnKey), 1, {});
  EXPECT_EQ(run(Writing(countByOwnKey), 3), succeeds);
  EXPECT_EQ(values(), eight(2));
}

TEST_F(Rescaling, AWrongGuessAtTheKeysFailsTheJobAndLosesNothing) {
  run(Writing(countByOtherKey), 1, {});
  EXPECT_THAT(run(Writing(countByOtherKey), 3), HasSubstr("go back to 1 task"));
  EXPECT_EQ(run(Writing(countByOtherKey), 1), succeeds);
  EXPECT_EQ(values(), eight(2));
}

TEST_F(Rescaling, AnotherGroupingIsRefusedUntilItIsAccepted) {
  run(Writing(countByOwnKey), 2);
  EXPECT_THAT(run(Writing(countByOwnKey), 2, {}), HasSubstr("under the grouping fields [n], but now has shuffle"));
  acceptState(provider, "bolt");
  EXPECT_EQ(run(Writing(countByOwnKey), 2, {}), succeeds);
}

TEST_F(Rescaling, ARebalanceOrAHotDeployThatTheStateRefusesLeavesTheJobRunning) {
  FeederSpout feeder({"n"});
  const auto topologyWith = [&](const std::string& id) {
    TopologyBuilder builder;
    builder.setSpout("spout", feeder);
    builder.setBolt(id, Writing(countAll), 2).fieldsGrouping("spout", {"n"});
    return builder.createTopology();
  };
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", quiet(), topologyWith("bolt"));
  for (int n = 0; n < 8; ++n) feeder.feed({n});
  cluster.advanceClusterTime(10ms);
  EXPECT_THAT(thrown([&] { cluster.rebalance("t", {.num_tasks = {{"bolt", 3}}}); }), HasSubstr("getRescaler"));
  EXPECT_THAT(
      thrown([&] { cluster.submitTopology("t", quiet().put(keys::kHotDeploy, true), topologyWith("renamed")); }),
      HasSubstr("is not in the program"));
  feeder.feed({1}, "last");
  cluster.advanceClusterTime(2s);
  EXPECT_THAT(feeder.acked(), ElementsAre("last"));
  EXPECT_EQ(cluster.getTopologyInfo("t").status, TopologyStatus::Active);
}

TEST_F(Rescaling, AnEntryKeepsItsTimeToLiveThroughARestartAndARescale) {
  const Writing expiring(
      [](std::int64_t n, KeyValueState& state) { state.put(n, n, std::chrono::minutes(n + 1)); });
  run(expiring, 2);
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology(
      "t", {}, topologyOf(Writing([](std::int64_t, KeyValueState&) {}), 3, {Grouping::Kind::Fields, {"n"}}));
  cluster.advanceClusterTime(390s);
  EXPECT_THAT(values(), ElementsAre(6, 7));
}

TEST(WindowsOnTheClock, FollowTheirKeysThroughARebalance) {
  forEachSeed(20, [](std::uint64_t seed) {
    TopologyBuilder builder;
    builder.setSpout("spout", Log(40, 70ms));
    builder.setBolt("window", windowed(ShowWindow()).withWindow(600ms, 300ms).withKeyFields({"n"}), 2)
        .fieldsGrouping("spout", {"n"});
    builder.setBolt("tally", Tally()).globalGrouping("window");
    const auto provider = memoryStateProvider();
    builder.setStateProvider(provider);
    LocalCluster cluster{variedSimulation(seed)};
    cluster.submitTopology("t", quiet().put(keys::kGuarantee, "exactly-once"), builder.createTopology());
    for (const int tasks : {3, 1, 4}) {
      cluster.advanceClusterTime(std::chrono::milliseconds(500 + seed * 10));
      cluster.rebalance("t", {.num_tasks = {{"window", tasks}}});
    }
    cluster.awaitCompletion("t");
    std::multiset<Value> windowsOfEach;
    forEachStateEntry(provider, "tally", [&](const StateEntry& entry) { windowsOfEach.insert(entry.value); });
    EXPECT_EQ(windowsOfEach.count(2), 40);
  });
}

}  // namespace
}  // namespace teacup::tests
