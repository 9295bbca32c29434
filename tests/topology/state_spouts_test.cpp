#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

/// Starts with 0 and 1, and after five seconds has 0 changed and 1 removed.
struct Changing : BaseStateSpout {
  void synchronize(SynchronizeOutputCollector& table) override {
    for (const int key : {0, 1}) table.add(key, "old");
  }
  void nextTuple(StateSpoutOutputCollector& table) override {
    teacup::sleep(5s);
    table.add(0, "new");
    table.remove(1);
    table.finish();
  }
};

TEST(StateSpouts, ASubscriberIsWholeBeforeItsFirstTupleAndStaysCurrent) {
  testkit::explore(
      [](testkit::Trial& trial) {
        Notes<Values> seen;
        FeederSpout feeder({"n"});
        Bolt lookUp = sink();
        lookUp.onPrepare = [&](Bolt& self) {
          self.onExecute = [&, table = &subscribedState(*self.context, "table")](const Tuple&, OutputCollector&) {
            seen.add({table->get(0), table->get(1)});
          };
        };
        TopologyBuilder builder;
        builder.setStateSpout("table", Changing());
        builder.setSpout("spout", feeder);
        builder.setBolt("bolt", lookUp).shuffleGrouping("spout").subscribeState("table");
        LocalCluster& cluster = trial.cluster();
        cluster.submitTopology("t", Config().setNumWorkers(3).setNumAckers(0), builder.createTopology());
        feeder.feed({0});
        cluster.advanceClusterTime(10s);
        feeder.feed({0});
        cluster.waitForIdle();
        cluster.killWorker(cluster.getTopologyInfo("t").tasks[0].worker);
        feeder.feed({0});
        cluster.waitForIdle();
        EXPECT_THAT(seen.items(), TuplesAre({{"old", "old"}, {"new", nullptr}, {"new", nullptr}}));
      },
      {.schedules = 100, .timePassesWhileBusy = true});
}

TEST(StateSpouts, ASubscriberCatchesUpWhateverIsLostOrDies) {
  struct Counting : BaseStateSpout {
    void synchronize(SynchronizeOutputCollector& table) override { table.add("first", true); }
    void nextTuple(StateSpoutOutputCollector& table) override {
      teacup::sleep(1s);
      table.add(++count % 5, true);
      table.remove((count + 2) % 5);
    }
    int count = 0;
  };
  forEachSeed(100, [](std::uint64_t seed) {
    Notes<std::size_t> sizes;
    FeederSpout feeder({"n"});
    Bolt lookUp = sink();
    lookUp.onPrepare = [&](Bolt& self) {
      self.onExecute = [&, table = &subscribedState(*self.context, "table")](const Tuple&, OutputCollector&) {
        EXPECT_TRUE(table->contains("first"));
        sizes.add(table->entries().size());
      };
    };
    TopologyBuilder builder;
    builder.setStateSpout("table", Counting());
    builder.setSpout("spout", feeder);
    builder.setBolt("bolt", lookUp).shuffleGrouping("spout").subscribeState("table");
    LocalCluster cluster{
        Simulation{.seed = seed,
                   .faults = {Fault::drop("table", "", 0.3, 4), Fault::drop("bolt", "", 0.5, 2),
                              Fault::duplicate("table", "", 0.3, 3), Fault::delay("table", "", 2s, 0.2, 2),
                              Fault::crash("table", 0.3, 2), Fault::crash("bolt", 0.3, 2)}}};
    cluster.submitTopology("t", quiet(), builder.createTopology());
    for (int i = 0; i < 60; ++i, cluster.advanceClusterTime(1s)) feeder.feed({i});
    EXPECT_EQ(sizes.items().back(), 4);
  });
}

TEST(StateSpouts, AHotDeployFreesTheOldTable) {
  struct Holding : BaseStateSpout {
    void synchronize(SynchronizeOutputCollector& table) override {
      const auto object = std::make_shared<int>();
      objects->add(object);
      table.add(0, Value::opaque(object));
    }
    Notes<std::weak_ptr<int>>* objects = nullptr;
  } holding;
  Notes<std::weak_ptr<int>> objects;
  holding.objects = &objects;
  TopologyBuilder builder = pair(numbers(1), sink());
  builder.setStateSpout("table", holding);
  builder.setBolt("reader", sink()).shuffleGrouping("spout").subscribeState("table");
  LocalCluster cluster{Simulation{}};
  for (const bool again : {false, true}) {
    cluster.submitTopology("t", Config().put(keys::kHotDeploy, again), builder.createTopology());
    cluster.awaitCompletion("t");
  }
  EXPECT_TRUE(objects.items().at(0).expired());
  EXPECT_FALSE(objects.items().at(1).expired());
}

}  // namespace
}  // namespace teacup::tests
