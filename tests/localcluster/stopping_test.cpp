// Every operation ends, whatever a task is in the middle of.
#include <future>
#include <thread>

#include "tests/support/address_limit.hpp"
#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(Stopping);

/// In a simulation, tasks run only while the test waits for them.
void awaitNotes(LocalCluster& cluster, Notes<std::string>& notes, std::size_t count) {
  while (cluster.isSimulated() && notes.items().size() < count) {
    if (!cluster.step()) cluster.advanceClusterTime(1ms);
  }
  notes.items(count);
}

using Occupation = std::function<void(Bolt&)>;
const std::map<std::string, Occupation> kOccupations = {
    {"a sleep", [](Bolt&) { teacup::sleep(24h); }},
    {"awaitWake", [](Bolt& bolt) { bolt.context->awaitWake(); }},
    {"a loop until isStopping",
     [](Bolt& bolt) {
       while (!bolt.context->isStopping()) teacup::sleep(10ms);
     }},
    {"sleeps without end",
     [](Bolt&) {
       for (;;) teacup::sleep(10ms);
     }},
    {"emits without end", [](Bolt& bolt) {
       for (;;) bolt.out->emit({0});
     }}};

using Operation = std::function<void(LocalCluster&, const StormTopology&)>;
const std::map<std::string, Operation> kOperations = {
    {"kill", [](LocalCluster& cluster, auto&) { cluster.killTopology("t", {.wait_secs = 0}); }},
    {"shutdown", [](LocalCluster& cluster, auto&) { cluster.shutdown(); }},
    {"rebalance",
     [](LocalCluster& cluster, auto&) {
       cluster.rebalance("t", {.wait_secs = 0, .num_workers = 1, .num_executors = {{"bolt", 2}}});
     }},
    {"rebalance with restarts",
     [](LocalCluster& cluster, auto&) { cluster.rebalance("t", {.wait_secs = 0, .restart_tasks = true}); }},
    {"hot deploy", [](LocalCluster& cluster,
                      auto& next) { cluster.submitTopology("t", Config().put(keys::kHotDeploy, true), next); }},
    {"upgrade",
     [](LocalCluster& cluster, auto& next) {
       cluster.submitTopology("t", Config().put(keys::kUpgrade, true).put(keys::kUpgradeWorkerCount, 1), next);
       cluster.completeUpgrade("t");
     }},
    {"deaths", [](LocalCluster& cluster, auto&) {
       for (const WorkerInfo& worker : cluster.getTopologyInfo("t").workers) cluster.killWorker(worker.id);
     }}};

/// The first task to get to the `moment` is occupied. Two tasks share its executor, and its receiver is stuck.
void operateDuring(const ClusterOptions& options, const Operation& operation, const std::string& moment,
                   const Occupation& occupation) {
  Notes<std::string> begun, ended;
  std::atomic<bool> occupied = false;
  const auto at = [&](const std::string& now, Bolt& bolt) {
    if (now != moment || occupied.exchange(true)) return;
    begun.add(now);
    const std::shared_ptr<void> whenLeft(nullptr, [&](void*) { ended.add(now); });
    occupation(bolt);
  };
  Bolt bolt = sink();
  bolt.onPrepare = [&](Bolt& self) {
    self.onExecute = [&](const Tuple& input, OutputCollector& out) {
      at("execute", self);
      out.ack(input);
    };
    at("prepare", self);
  };
  bolt.onCleanup = [&](Bolt& self) { at("cleanup", self); };
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(3));
  builder.setBolt("bolt", bolt).setNumTasks(2).shuffleGrouping("spout");
  builder.setBolt("stuck", basicBolt({}, [](const Tuple&, auto&) { teacup::sleep(24h); })).shuffleGrouping("bolt");
  builder.conf() =
      tinyQueues().setNumWorkers(2).setMessageTimeoutSecs(1).put(keys::kEmitCap, 3).put(keys::kShutdownGrace, 0);
  const StormTopology topology = builder.createTopology();

  LocalCluster cluster(options);
  cluster.submitTopology("t", {}, topology);
  moment == "cleanup" ? cluster.awaitCompletion("t") : awaitNotes(cluster, begun, 1);
  operation(cluster, topology);
  cluster.shutdown();
  EXPECT_EQ(cluster.failureCount(), 0);
  EXPECT_THAT(ended.items(), ElementsAre(moment));
}

TEST_P(Stopping, EachOperationEndsWhateverACallIsDoing) {
  for (const char* moment : {"prepare", "execute", "cleanup"}) {
    std::vector<std::future<void>> cases;  // At once, since on real threads most of them wait out a drain.
    for (const auto& operation : kOperations) {
      for (const auto& occupation : kOccupations) {
        cases.push_back(std::async(GetParam() ? std::launch::deferred : std::launch::async, [&] {
          SCOPED_TRACE(text::cat(operation.first, " during ", occupation.first, " in ", moment));
          operateDuring(options(), operation.second, moment, occupation.second);
        }));
      }
    }
    for (std::future<void>& each : cases) each.get();
  }
}

TEST_P(Stopping, ARebalanceMovesTasksWhileAnEmitWaitsAndLosesNothing) {
  constexpr int kEmits = 4000;
  std::atomic<bool> open = false;
  Notes<std::int64_t> received;
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(2));
  builder
      .setBolt("flood", basicBolt({"n"},
                                  [](const Tuple& input, BasicOutputCollector& out) {
                                    for (int i = 0; i < kEmits; ++i) out.emit({input.getLong(0) * kEmits + i});
                                  }))
      .setNumTasks(2)
      .shuffleGrouping("spout");
  builder
      .setBolt("slow", basicBolt({},
                                 [&](const Tuple& input, auto&) {
                                   if (!open) notes.add("stuck");
                                   while (!open) teacup::sleep(1ms);
                                   received.add(input.getLong(0));
                                 }))
      .setNumTasks(2)
      .globalGrouping("flood");
  cluster.submitTopology("t", tinyQueues().put(keys::kEmitCap, 10).put(keys::kShutdownGrace, 0),
                         builder.createTopology());
  awaitNotes(cluster, notes, 1);
  cluster.rebalance("t", {.wait_secs = GetParam() ? 1 : 0, .num_executors = {{"flood", 2}, {"slow", 2}}});
  EXPECT_EQ(cluster.getTopologyInfo("t").numExecutors, 6);
  open = true;
  cluster.awaitCompletion("t");
  const std::vector<std::int64_t> all = received.items();
  EXPECT_EQ(all.size(), 2 * kEmits);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 2 * kEmits);
  EXPECT_EQ(countsOf("spout").acked, 2);
}

TEST_P(Stopping, AGrayUpgradeEndsASpoutThatLoopsUntilItIsStopped) {
  struct Looping : BaseRichSpout {
    void open(const Config&, TopologyContext& given, SpoutOutputCollector&) override { context = &given; }
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
    void nextTuple() override {
      notes->add("loops");
      while (!context->isStopping()) teacup::sleep(1ms);
    }
    void close() override { notes->add("closed"); }
    Notes<std::string>* notes = nullptr;
    TopologyContext* context = nullptr;
  } spout;
  spout.notes = &notes;
  cluster.submitTopology("t", quiet().setMessageTimeoutSecs(1), pair(spout, sink()).createTopology());
  awaitNotes(cluster, notes, 1);
  cluster.submitTopology("t", quiet().setMessageTimeoutSecs(1).put(keys::kUpgrade, true),
                         pair(numbers(3), sink()).createTopology());
  cluster.completeUpgrade("t");
  cluster.awaitCompletion("t");
  EXPECT_THAT(notes.items(), ElementsAre("loops", "closed"));
  EXPECT_EQ(countsOf("bolt").executed, 3);
}

TEST(StoppingInSimulation, ACleanupMayWaitForItsGraceWhenThereIsNoTimeToDrain) {
  Notes<std::int64_t> woken;
  Bolt bolt = sink();
  bolt.onCleanup = [&](Bolt&) {
    for (int i = 0; i < 2; ++i) {
      teacup::sleep(2s);
      woken.add(teacup::now().time_since_epoch() / 1ms);
    }
  };
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", quiet(), pair(numbers(1), bolt).createTopology());
  cluster.awaitCompletion("t");
  cluster.shutdown();
  EXPECT_THAT(woken.items(), ElementsAre(2000, 3000));
}

TopologyBuilder withHugeStacks(const FeederSpout& feeder, int executors) {
  TopologyBuilder builder;
  builder.setSpout("spout", feeder);
  builder.setBolt("bolt", sink(), executors)
      .setNumTasks(4)
      .addConfiguration(keys::kStackSize, AddressLimit::kHugeStackKib)
      .shuffleGrouping("spout");
  return builder;
}

TEST_P(Stopping, WhatTheSystemHasNoStacksForIsRefusedAndChangesNothing) {
  FeederSpout feeder({"n"});
  const std::string id = cluster.submitTopology("t", quiet(), withHugeStacks(feeder, 1).createTopology());
  const StormTopology larger = withHugeStacks(feeder, 4).createTopology();
  const auto namesTheStacks = AllOf(HasSubstr("the system refuses"), HasSubstr("teacup.stack.kib"));
  {
    const AddressLimit limit;
    EXPECT_THAT(thrown([&] { cluster.rebalance("t", {.num_executors = {{"bolt", 4}}}); }), namesTheStacks);
    EXPECT_THAT(thrown([&] { cluster.submitTopology("t", quiet().put(keys::kHotDeploy, true), larger); }),
                namesTheStacks);
    const StormTopology same = withHugeStacks(feeder, 1).createTopology();
    EXPECT_THAT(thrown([&] { cluster.submitTopology("t", quiet().put(keys::kHotDeploy, true), same); }),
                namesTheStacks);
    EXPECT_THAT(thrown([&] { cluster.submitTopology("other", quiet(), larger); }), namesTheStacks);
  }
  EXPECT_THAT(cluster.getTopologyInfo(id).statusHistory, ElementsAre(TopologyStatus::Active));
  EXPECT_EQ(cluster.getTopologyInfo(id).numExecutors, 3);
  EXPECT_EQ(cluster.getClusterInfo().topologies.size(), 1);
  feeder.feed({1}, 1);
  cluster.waitForIdle();
  EXPECT_THAT(feeder.acked(), ElementsAre(1));
  cluster.rebalance("t", {.num_executors = {{"bolt", 4}}});
  EXPECT_EQ(cluster.getTopologyInfo(id).numExecutors, 6);
}

TEST_P(Stopping, ARebalancePastTheLimitOfThreadsIsRefused) {
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(1));
  builder.setBolt("bolt", sink())
      .setNumTasks(3000)
      .addConfiguration(keys::kDedicatedThread, true)
      .shuffleGrouping("spout");
  complete(builder);
  EXPECT_THAT(thrown<InvalidTopologyException>([&] {
                cluster.rebalance("t", {.num_executors = {{"bolt", 3000}}});
              }),
              HasSubstr("3000 dedicated threads, past the limit of 2000"));
}

TEST_P(Stopping, TuplesKeptAcrossAHotDeployAreIgnoredWithAWarning) {
  Notes<Tuple> kept;
  const Bolt keeper({"n"}, [&](const Tuple& input, OutputCollector& out) {
    kept.add(input);
    if (input.getLong(0) % 2 == 0) out.ack(input);
  });
  const Bolt meddler({"n"}, [&](const Tuple& input, OutputCollector& out) {
    for (const Tuple& old : kept.items()) {
      out.resetTimeout(old);
      out.emit(old, {old.getSourceComponent()});
      out.fail(old);
    }
    out.ack(input);
  });
  TopologyBuilder before;  // With more tasks, so that its trees' ids name some that the new one lacks.
  before.setSpout("spout", numbers(4), 5);
  before.setBolt("bolt", keeper).shuffleGrouping("spout");
  cluster.submitTopology("t", Config().setMessageTimeoutSecs(1), before.createTopology());
  cluster.waitForIdle();
  TopologyBuilder after = pair(numbers(4), meddler);
  after.setBolt("failing", Bolt({}, [](const Tuple& input, OutputCollector& out) { out.fail(input); }))
      .shuffleGrouping("bolt");
  const std::string log = logOf([&] {
    cluster.submitTopology("t", Config().put(keys::kHotDeploy, true), after.createTopology());
    cluster.awaitCompletion("t");
  });
  EXPECT_THAT(log, HasSubstr("from before a hot deploy"));
  EXPECT_EQ(countsOf("failing").executed, 4 * 20);
  EXPECT_EQ(countsOf("spout").acked, 4);
  EXPECT_EQ(countsOf("spout").failed, 0);
}

TEST(StoppingOnThreads, AWorkerHookThatBlocksStallsNoOtherTopology) {
  struct Blocking : BaseWorkerHook {
    void shutdown() override {
      notes->add("blocked");
      notes->items(2);
    }
    Notes<std::string>* notes = nullptr;
  } hook;
  Notes<std::string> notes;
  hook.notes = &notes;
  TopologyBuilder builder = pair(numbers(1), sink());
  builder.addWorkerHook(hook);
  LocalCluster cluster;
  cluster.submitTopology("blocked", quiet(), builder.createTopology());
  const std::jthread killer([&] { cluster.killTopology("blocked"); });
  notes.items(1);
  cluster.submitTopology("t", quiet(), pair(numbers(5), sink()).createTopology());
  cluster.awaitCompletion("t");
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("spout").acked, 5);
  cluster.killTopology("t");
  notes.add("released");
}

TEST_P(Stopping, ABusyComponentHoldsCompletionBack) {
  Bolt bolt = sink();
  bolt.onPrepare = [this](Bolt& self) {
    self.context->setBusy(true);
    self.context->schedule(20ms, [this, &self] {
      notes.add("done");
      self.context->setBusy(false);
    });
  };
  complete(pair(numbers(1), bolt));
  EXPECT_THAT(notes.items(), ElementsAre("done"));
}

}  // namespace
}  // namespace teacup::tests
