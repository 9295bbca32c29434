// Boost.Fiber inside a task.
#include <boost/fiber/all.hpp>

#include <thread>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

namespace fibers = boost::fibers;

TEACUP_IN_BOTH_MODES(BoostFiber);

Config onOneThread() { return quiet().put(keys::kThreads, 1); }
Config withoutGrace() { return Config().put(keys::kShutdownGrace, 0); }

/// It acks each input after `action`.
Bolt doing(const std::function<void(const Tuple&, OutputCollector&)>& action) {
  return {{"n"}, [action](const Tuple& input, OutputCollector& out) {
            action(input, out);
            out.ack(input);
          }};
}

TEST_P(BoostFiber, EachExecutorIsAFiberOfItsOwn) {
  Notes<fibers::fiber::id> ids;
  complete(pair(numbers(30), doing([&](const Tuple&, auto&) {
                  EXPECT_TRUE(fibers::context::active()->is_context(fibers::type::worker_context));
                  ids.add(boost::this_fiber::get_id());
                }),
                3));
  const std::vector<fibers::fiber::id> all = ids.items();
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 3U);
}

// The giver can run only if the waiter's emit has left, and if the waiter has given the one thread up.
TEST_P(BoostFiber, AWaitSendsWhatTheCallHasEmittedAndFreesTheThread) {
  std::vector<fibers::promise<std::int64_t>> promises(20);
  const Bolt waiter = doing([&](const Tuple& input, OutputCollector& out) {
    auto answer = promises[static_cast<std::size_t>(input.getLong(0))].get_future();
    out.emit(input.getValues());
    EXPECT_EQ(answer.get(), input.getLong(0) * 2);
  });
  TopologyBuilder builder = pair(numbers(20), waiter, 2);
  const auto give = [&](const Tuple& input, auto&) {
    promises[static_cast<std::size_t>(input.getLong(0))].set_value(input.getLong(0) * 2);
  };
  builder.setBolt("giver", doing(give)).shuffleGrouping("bolt");
  complete(builder, onOneThread());
  EXPECT_EQ(countsOf("spout").acked, 20U);
}

TEST_P(BoostFiber, AChannelCarriesValuesBetweenTasksOnAnyThreads) {
  constexpr int kCount = 2000;
  fibers::buffered_channel<std::int64_t> channel(2);
  std::atomic<std::int64_t> sum{0};
  TopologyBuilder builder;
  builder.setSpout("a", numbers(kCount));
  builder.setSpout("b", numbers(kCount));
  builder.setBolt("push", doing([&](const Tuple& input, auto&) { channel.push(input.getLong(0)); }), 3)
      .shuffleGrouping("a");
  builder.setBolt("pop", doing([&](const Tuple&, auto&) { sum += channel.value_pop(); }), 2).shuffleGrouping("b");
  complete(builder, quiet().put(keys::kThreads, 3));
  EXPECT_EQ(sum, kCount * (kCount - 1) / 2);
}

TEST_P(BoostFiber, AMutexThatIsHeldAcrossASleepMakesTheOthersWait) {
  fibers::mutex mutex;
  int inside = 0;
  complete(pair(numbers(12), doing([&](const Tuple&, auto&) {
                  const std::scoped_lock lock(mutex);
                  EXPECT_EQ(++inside, 1);
                  teacup::sleep(100us);
                  --inside;
                }),
                4),
           onOneThread());
  EXPECT_EQ(countsOf("spout").acked, 12U);
}

// No task can leave its loop until all four are in theirs, on one thread.
TEST_P(BoostFiber, TimedWaitsOverlap) {
  int arrived = 0;
  complete(pair(numbers(4), doing([&](const Tuple&, auto&) {
                  ++arrived;
                  while (arrived < 4) boost::this_fiber::sleep_for(100us);
                  boost::this_fiber::sleep_for(100us);
                }),
                4),
           onOneThread());
  EXPECT_EQ(countsOf("spout").acked, 4U);
}

TEST_P(BoostFiber, ChildFibersAreTheTasksOwn) {
  for (const fibers::launch policy : {fibers::launch::post, fibers::launch::dispatch}) {
    const Bolt bolt = doing([policy](const Tuple& input, OutputCollector& out) {
      const TimePoint start = teacup::now();
      std::vector<fibers::future<void>> children;
      for (const int part : {1, 2}) {
        children.push_back(fibers::async(policy, [&, part] {
          fibers::fiber(policy, [] { boost::this_fiber::yield(); }).join();
          teacup::sleep(part * 100us);
          out.emit(input, {input.getLong(0) * 10 + part});
        }));
      }
      for (auto& child : children) child.get();
      if (GetParam()) {
        EXPECT_EQ(teacup::now() - start, 200us);
      }
    });
    EXPECT_THAT(
        completeTopology(pair(numbers(2), bolt).createTopology(), {.realThreads = !GetParam()}).readTuples("bolt"),
        UnorderedTuplesAre({{1}, {2}, {11}, {12}}));
  }
}

TEST_P(BoostFiber, CompletionWaitsForADetachedFiberOfAnUntrackedTuple) {
  const Bolt bolt = doing([](const Tuple& input, OutputCollector& out) {
    fibers::fiber([input, &out] {
      teacup::sleep(1ms);
      out.emit(input.getValues());
    }).detach();
  });
  complete(pair(numbers(300, false), bolt, 2));
  EXPECT_EQ(countsOf("bolt").emitted, 300U);
}

/// A helper fiber emits what execute() hands it. The destructor ends it.
class WithHelper : public BaseRichBolt {
 public:
  ~WithHelper() override {
    channel_.close();
    if (helper_.joinable()) helper_.join();
  }
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
  void prepare(const Config&, TopologyContext&, OutputCollector& out) override {
    helper_ = fibers::fiber([this, &out] {
      for (std::optional<Tuple> input; channel_.pop(input) == fibers::channel_op_status::success;) {
        out.emit(*input, input->getValues());
        out.ack(*input);
      }
    });
  }
  void execute(const Tuple& input) override { channel_.push(input); }

 private:
  fibers::buffered_channel<std::optional<Tuple>> channel_{4};
  fibers::fiber helper_;
};

TEST_P(BoostFiber, AHelperHoldsNothingUpAndFollowsItsTaskThroughOperations) {
  FeederSpout feeder({"n"});
  TopologyBuilder builder = pair(
      feeder, [] { return std::make_unique<WithHelper>(); }, 3);
  builder.setBolt("sink", sink()).shuffleGrouping("bolt");
  cluster.submitTopology("t", Config().put(keys::kReceiveBuffer, 2), builder.createTopology());
  int fed = 0;
  const auto feedSome = [&] {
    for (int i = 0; i < 100; ++i, ++fed) feeder.feed({fed}, fed);
    cluster.waitForIdle();
    EXPECT_EQ(countsOf("spout").acked, fed);
  };
  EXPECT_EQ(logOf([&] {
              feedSome();
              for (const int executors : {1, 3, 2}) {
                cluster.rebalance("t", {.num_executors = {{"bolt", executors}}});
                feedSome();
              }
              cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id);
              feedSome();
              cluster.killTopology("t");
            }),
            "");
}

TEST_P(BoostFiber, FibersThatWaitInsideCatchKeepTheirOwnExceptions) {
  const auto catchWaitAndRethrow = [](const std::string& own) {
    EXPECT_EQ(own, thrown([&] {
                try {
                  throw Error(own);
                } catch (const Error&) {
                  fibers::fiber(fibers::launch::dispatch, [] { EXPECT_FALSE(std::current_exception()); }).join();
                  boost::this_fiber::yield();
                  throw;
                }
              }));
  };
  complete(pair(numbers(200), doing([&](const Tuple& input, auto&) {
                  fibers::fiber child(catchWaitAndRethrow, "child");
                  catchWaitAndRethrow(input.toString());
                  child.join();
                }),
                4));
}

TEST_P(BoostFiber, AKillNamesAndAbandonsACallThatNeverReturns) {
  fibers::promise<void> never;
  const fibers::shared_future<void> awaited = never.get_future().share();
  const Bolt stuck = doing([&](const Tuple&, auto&) {
    notes.add("waits");
    awaited.wait();
    notes.add("goes on");
  });
  cluster.submitTopology("t", withoutGrace(), pair(numbers(1), stuck).createTopology());
  if (cluster.isSimulated()) cluster.waitForIdle();
  notes.items(1);
  EXPECT_THAT(logOf([&] { cluster.killTopology("t", {.wait_secs = 0}); }),
              AllOf(HasSubstr("bolt \"bolt\" (task 2)"), HasSubstr("its call was abandoned")));
  cluster.shutdown();
  never.set_value();
  EXPECT_THAT(notes.items(), ElementsAre("waits"));
}

TEST_P(BoostFiber, ATaskStartsAgainAfterItsCallWasAbandoned) {
  fibers::promise<void> never;
  std::atomic<bool> isFirst{true};
  const Bolt stuckOnce = doing([&](const Tuple&, auto&) {
    if (!isFirst.exchange(false)) return;
    notes.add("waits");
    never.get_future().wait();
  });
  cluster.submitTopology("t", quiet().putAll(withoutGrace()), pair(numbers(5), stuckOnce).createTopology());
  if (cluster.isSimulated()) cluster.waitForIdle();
  notes.items(1);
  cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id);
  cluster.awaitCompletion("t");
  EXPECT_EQ(countsOf("spout").acked, 5U);
}

TEST_P(BoostFiber, AKillEndsFibersThatSleepAndAbandonsThoseThatNeverEnd) {
  fibers::promise<void> never;
  const Bolt bolt = doing([&](const Tuple&, auto&) {
    fibers::fiber([&] {
      teacup::sleep(1h);
      notes.add("woken");
    }).detach();
    fibers::fiber([] {
      while (true) boost::this_fiber::yield();
    }).detach();
    fibers::fiber([&] {
      notes.add("waits");
      never.get_future().wait();
    }).detach();
  });
  cluster.submitTopology("t", Config().put(keys::kShutdownGrace, 1), pair(numbers(1), bolt).createTopology());
  if (cluster.isSimulated()) cluster.runUntil([&] { return !notes.items().empty(); });
  notes.items(1);
  EXPECT_THAT(logOf([&] { cluster.shutdown(); }), HasSubstr("has stopped with 2 fibers still waiting"));
  EXPECT_THAT(notes.items(), ElementsAre("waits", "woken"));
}

TEST(BoostFiberOnThreads, AnotherThreadCanEndAWait) {
  Notes<std::shared_ptr<fibers::promise<std::size_t>>> requests;
  const std::jthread service([&] {
    for (std::size_t count = 1; count <= 50; ++count) requests.items(count)[count - 1]->set_value(count);
  });
  const Bolt client = doing([&](const Tuple&, OutputCollector& out) {
    const auto request = std::make_shared<fibers::promise<std::size_t>>();
    auto answer = request->get_future();
    requests.add(request);
    out.emit({answer.get()});
  });
  const auto result = completeTopology(pair(numbers(50), client, 2).createTopology(), {.realThreads = true});
  EXPECT_EQ(result.readTuples("bolt").size(), 50U);
}

TEST(BoostFiberInASimulation, AFutureThatNobodyFulfilsIsAStallWithItsTask) {
  const Bolt stuck = doing([](const Tuple&, auto&) {
    fibers::promise<void> never;
    never.get_future().wait();
  });
  EXPECT_THAT(
      thrown<TopologyStalledException>(
          [&] { completeTopology(pair(numbers(1), stuck).createTopology(), {.conf = quiet()}); }),
      HasSubstr(
          "bolt \"bolt\" (task 2) has 1 tuple queued, after executing 1; is waiting inside a call for a mutex"));
}

/// Two tasks take two mutexes, in the same order or in opposite ones.
testkit::Test takingTwoLocks(bool inOppositeOrders) {
  return [inOppositeOrders](testkit::Trial& trial) {
    const auto locks = std::make_shared<std::array<fibers::mutex, 2>>();
    const Bolt bolt = doing([=](const Tuple& input, auto&) {
      const auto first = static_cast<std::size_t>(inOppositeOrders ? input.getLong(0) : 0);
      const std::scoped_lock outer((*locks)[first]);
      boost::this_fiber::yield();
      const std::scoped_lock inner((*locks)[1 - first]);
    });
    trial.completeTopology(pair(numbers(2), bolt, 2).createTopology());
  };
}

TEST(BoostFiberInASimulation, ExploreFindsADeadlockWithEachTaskAndItsFileRepeatsIt) {
  const TemporaryFolder folder;
  EXPECT_FALSE(testkit::findFailure(takingTwoLocks(false), {.schedules = 50}));
  const auto found =
      testkit::findFailure(takingTwoLocks(true), {.replayFile = folder.path("r.json"), .shrinkRuns = 50});
  ASSERT_TRUE(found);
  EXPECT_TRUE(found->deterministic);
  for (const char* task : {"(task 2)", "(task 3)"})
    EXPECT_THAT(
        found->message,
        HasSubstr(text::cat(task, " has 1 tuple queued, after executing 1; is waiting inside a call for a mutex")));
  EXPECT_EQ(testkit::findFailure(takingTwoLocks(true), {.replayFrom = found->replayFile}).value().trace,
            found->trace);
}

StormTopology threeChildrenEmitting() {
  const Bolt bolt = doing([](const Tuple&, OutputCollector& out) {
    std::vector<fibers::fiber> children;
    for (const int n : {1, 2, 3}) children.emplace_back([&out, n] { out.emit({n}); });
    for (fibers::fiber& child : children) child.join();
  });
  return pair(numbers(1), bolt).createTopology();
}

TEST(BoostFiberInASimulation, SeedsReachEveryOrderOfATasksFibersAndEachRepeats) {
  std::set<std::vector<Values>> orders;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const std::vector<Values> order = completeTopology(threeChildrenEmitting(), {.seed = seed}).readTuples("bolt");
    EXPECT_EQ(completeTopology(threeChildrenEmitting(), {.seed = seed}).readTuples("bolt"), order);
    orders.insert(order);
  }
  EXPECT_EQ(orders.size(), 6U);
}

TEST(BoostFiberInASimulation, ProveTriesEveryOrderOfATasksFibers) {
  std::set<std::vector<Values>> orders;
  testkit::prove(threeChildrenEmitting(), {},
                 [&](const auto& result) { orders.insert(result.readTuples("bolt")); });
  EXPECT_EQ(orders.size(), 6U);
}

TEST(BoostFiberInASimulation, ARunThatTheRealClockHasDecidedSaysThatItCannotBeReplayed) {
  const StormTopology topology =
      pair(numbers(1), doing([](const Tuple&, auto&) { boost::this_fiber::sleep_for(100us); })).createTopology();
  EXPECT_THAT(completeTopology(topology, {.conf = quiet()}).warnings(),
              ElementsAre(HasSubstr("cannot be replayed")));
  EXPECT_FALSE(testkit::findFailure(topology, {}, [](const auto&) {}, {.schedules = 4}));
  const auto found = testkit::findFailure(topology, {}, [](const auto&) { throw Error("no"); });
  EXPECT_THAT(found.value().report, HasSubstr("cannot be replayed or shrunk"));
  EXPECT_EQ(found->replayFile, "");
}

TEST(BoostFiberInASimulation, ATimedWaitThatEndsInTimeFollowsTheVirtualClock) {
  const Bolt bolt = doing([](const Tuple&, auto&) {
    auto child = fibers::async([] { teacup::sleep(10min); });
    EXPECT_EQ(child.wait_for(1h), fibers::future_status::ready);
  });
  EXPECT_THAT(completeTopology(pair(numbers(2, false), bolt).createTopology()).warnings(), IsEmpty());
}

TEST(BoostFiberInASimulation, TheTestsOwnFibersGoOnBesideTwoClusters) {
  fibers::unbuffered_channel<std::int64_t> there, back;
  fibers::fiber own([&] {
    for (const std::int64_t n : there) back.push(n + 1);
  });
  LocalCluster sending{Simulation{}}, receiving{Simulation{}};
  sending.submitTopology(
      "t", {},
      pair(numbers(3), doing([&](const Tuple& input, auto&) { there.push(input.getLong(0)); })).createTopology());
  receiving.submitTopology(
      "t", {},
      pair(numbers(3), doing([&](const Tuple&, auto& out) { out.emit({back.value_pop()}); })).createTopology());
  for (int round = 0; round < 4; ++round) {
    sending.waitForIdle();
    receiving.waitForIdle();
  }
  EXPECT_THAT(receiving.readTuples("t", "bolt"), TuplesAre({{1}, {2}, {3}}));
  there.close();
  own.join();
}

TEST(BoostFiberInAHarness, FibersFollowItsClock) {
  testkit::BoltHarness harness(doing([](const Tuple& input, OutputCollector& out) {
    fibers::async([] { teacup::sleep(1s); }).get();
    fibers::fiber([input, &out] {
      teacup::sleep(5s);
      out.emit(input.getValues());
    }).detach();
  }));
  harness.execute(testkit::testTuple({7}));
  EXPECT_EQ(harness.now(), TimePoint(1s));
  harness.advanceTime(4s);
  EXPECT_THAT(harness.readTuples(), IsEmpty());
  harness.advanceTime(1s);
  EXPECT_THAT(harness.readTuples(), TuplesAre({{7}}));
}

}  // namespace
}  // namespace teacup::tests
