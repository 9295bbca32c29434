#include <teacup/state/timer_bolt.hpp>
#include <teacup/windows/join_bolt.hpp>

#include <boost/fiber/future.hpp>

#include <future>
#include <thread>

#include "tests/localcluster/kit_components.hpp"

namespace teacup::tests::kit {
namespace {

using testkit::BoltHarness;
using testkit::SpoutHarness;
using testkit::testTuple;

Tuple eventAt(std::int64_t time) { return testTuple({time}, {.fields = {"time"}}); }
auto tenSecondWindows() {
  return windowed(WindowSize()).withTumblingWindow(10s).withTimestampField("time").withLag(2s);
}

TEST(Harnesses, RunOneComponentWithoutACluster) {
  BoltHarness bolt(relay());
  bolt.execute(testTuple({5}));
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{5}}));
  EXPECT_EQ(bolt.emitted()[0].anchors.size(), 1);
  EXPECT_EQ(bolt.acked().size(), 1);
  EXPECT_THAT(thrown([&] { bolt.execute(testTuple({1, 2})); }), HasSubstr("got 2 values"));
  EXPECT_THAT(thrown([&] { bolt.state(); }), HasSubstr("no checkpointed state"));
  EXPECT_THAT(thrown([&] { bolt.finishBatch({0, 0}); }), HasSubstr("only a batch bolt"));

  SpoutHarness spout(FixedTupleSpout({"n"}, {{"x"}}, true));
  spout.nextTuple();
  EXPECT_TRUE(spout.finished());
  spout.fail(spout.emitted()[0].messageId);
  spout.nextTuple();
  EXPECT_THAT(spout.readTuples(), TuplesAre({{"x"}, {"x"}}));
}

TEST(Harnesses, OneClockDrivesNowAndTicks) {
  BoltHarness bolt(
      Bolt({"ms"}, [](const Tuple&, OutputCollector& out) { out.emit({teacup::now().time_since_epoch() / 1ms}); }),
      Config().put(keys::kTickFrequency, 2));
  bolt.advanceTime(5s);
  bolt.execute(testTuple({0}));
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{2000}, {4000}, {5000}}));
  EXPECT_EQ(bolt.now(), TimePoint(5s));
}

TEST(Harnesses, TheClockBringsWatermarks) {
  BoltHarness bolt(tenSecondWindows());
  for (const int time : {1000, 9000, 11'000}) bolt.execute(eventAt(time));
  bolt.advanceTime(5s);
  EXPECT_THAT(bolt.readTuples(), IsEmpty());
  for (const int time : {9500, 12'001}) bolt.execute(eventAt(time));
  bolt.advanceTime(1s);
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{10'000, 3}}));
  bolt.execute(eventAt(3000));  // Late.
  bolt.endInput();
  EXPECT_EQ(bolt.acked().size(), 6);
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{10'000, 3}, {20'000, 2}}));
}

TEST(Harnesses, EachSourceOfAJoinHoldsItsWindowBack) {
  BoltHarness bolt(JoinBolt("left", "id")
                       .join("right", "id", "left")
                       .select("id")
                       .withTumblingWindow(10s)
                       .withTimestampField("time"));
  const auto give = [&](const char* source, int id, int time) {
    bolt.execute(testTuple({id, time}, {.fields = {"id", "time"}, .component = source}));
    bolt.advanceTime(1s);
  };
  give("right", 1, 1000);
  give("left", 2, 2000);
  give("left", 3, 30'000);
  give("right", 2, 3000);
  EXPECT_THAT(bolt.readTuples(), IsEmpty());
  give("right", 4, 30'000);
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{2}}));
}

class HarnessUnder : public testing::TestWithParam<std::string> {
 protected:
  const Config conf = Config().put(keys::kGuarantee, GetParam());
};
INSTANTIATE_TEST_SUITE_P(Either, HarnessUnder, testing::Values("at-least-once", "exactly-once"),
                         [](const auto& one) { return one.index == 0 ? "AtLeastOnce" : "ExactlyOnce"; });

TEST_P(HarnessUnder, AStatefulBoltGoesBackToItsLastCheckpoint) {
  BoltHarness bolt(StatefulCount(), conf);
  bolt.execute(testTuple({"a"}));
  EXPECT_EQ(bolt.acked().size(), GetParam() == "exactly-once" ? 1 : 0);
  bolt.checkpoint();
  EXPECT_EQ(bolt.acked().size(), 1);
  bolt.execute(testTuple({"a"}));
  EXPECT_EQ(bolt.state().get("a"), Value(2));
  bolt.restore();
  EXPECT_EQ(bolt.state().get("a"), Value(1));
  bolt.execute(testTuple({"b"}));
  bolt.advanceTime(1s);
  bolt.restore();
  EXPECT_EQ(bolt.state().size(), 2);
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{"a", 1}, {"a", 2}, {"b", 1}}));
  EXPECT_EQ(bolt.emitted().size(), 3);
}

TEST_P(HarnessUnder, AStatefulSpoutGoesOnFromItsLastCheckpoint) {
  struct Counter : BaseStatefulSpout {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
    void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
    void initState(KeyValueState& given) override { state = &given; }
    void nextTuple() override {
      out->emit({state->get("next", 0)});
      state->put("next", state->get("next", 0).asLong() + 1);
    }
    SpoutOutputCollector* out = nullptr;
    KeyValueState* state = nullptr;
  };
  SpoutHarness spout(Counter(), conf);
  spout.nextTuple();
  spout.checkpoint();
  spout.nextTuple();
  spout.restore();
  spout.nextTuple();
  EXPECT_THAT(spout.readTuples(), TuplesAre({{0}, {1}, {1}}));
  if (GetParam() == "exactly-once") return;
  spout.fail(spout.emitted().back().messageId);
  spout.nextTuple();
  EXPECT_THAT(spout.readTuples(), TuplesAre({{0}, {1}, {1}, {1}}));
  EXPECT_THAT(thrown([&] { spout.ack("x"); }), HasSubstr("no tuple is waiting"));
}

TEST_P(HarnessUnder, ASinkCommitsInTwoPhases) {
  const Transactions sink;
  BoltHarness bolt(sink, conf);
  for (int i = 0; i < 2; ++i) bolt.execute(testTuple({i}));
  bolt.checkpoint();
  bolt.execute(testTuple({2}));
  bolt.restore();
  bolt.execute(testTuple({2}));
  bolt.endInput();
  EXPECT_EQ(*sink.calls, "abort, commit 2, commit 2, abort, commit 1, ");
}

TEST_P(HarnessUnder, KeyedTimersSurviveARestore) {
  struct Reminder : BaseTimerBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key"}); }
    void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
    void initTimers(KeyedTimers& given) override { timers = &given; }
    void initState(KeyValueState&) override {}
    void execute(const Tuple& input) override {
      timers->set({KeyedTimer::Domain::Clock, 60'000, input.getValue(0)});
    }
    void onTimer(const KeyedTimer& timer) override { out->emit({timer.key}); }
    OutputCollector* out = nullptr;
    KeyedTimers* timers = nullptr;
  };
  BoltHarness bolt(Reminder(), conf);
  bolt.execute(testTuple({"kept"}));
  bolt.checkpoint();
  bolt.execute(testTuple({"lost"}));
  bolt.restore();
  bolt.advanceTime(59s);
  EXPECT_THAT(bolt.readTuples(), IsEmpty());
  bolt.advanceTime(1s);
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{"kept"}}));
}

TEST(Harnesses, ExactlyOnceAnOpenWindowSurvivesARestore) {
  BoltHarness bolt(tenSecondWindows(), Config().put(keys::kGuarantee, "exactly-once"));
  for (const int time : {1000, 2000}) bolt.execute(eventAt(time));
  bolt.advanceTime(2s);
  bolt.execute(eventAt(3000));
  bolt.restore();
  bolt.execute(eventAt(13'000));
  bolt.advanceTime(1s);
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{10'000, 2}}));
}

TEST(Harnesses, ExactlyOnceAFailedTupleUndoesAllSinceTheLastCheckpoint) {
  struct Failing : StatefulCount {
    void execute(const Tuple& input) override {
      state->put(input.getValue(0), true);
      input.getValue(0) == Value("bad") ? out->fail(input) : out->ack(input);
    }
  };
  BoltHarness bolt(Failing(), Config().put(keys::kGuarantee, "exactly-once"));
  for (const char* key : {"before", "bad", "after"}) {
    bolt.execute(testTuple({key}));
    bolt.advanceTime(2s);
  }
  bolt.restore();
  EXPECT_EQ(bolt.state().size(), 2);
  EXPECT_EQ(bolt.state().find("bad"), nullptr);
}

TEST(Harnesses, ASubscriberReadsWhatTheTestPublishes) {
  SubscribedState* prices = nullptr;
  Bolt bill({"price"}, [&](const Tuple& in, OutputCollector& out) { out.emit({prices->get(in.getValue(0))}); });
  bill.onPrepare = [&](Bolt& self) { prices = &subscribedState(*self.context, "prices"); };
  BoltHarness bolt(bill);
  bolt.publish("prices", "tea", 3);
  bolt.publish("prices", "cake", 5);
  bolt.retract("prices", "cake");
  bolt.restore();
  for (const char* item : {"tea", "cake"}) bolt.execute(testTuple({item}));
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{3}, {nullptr}}));
}

TEST(Harnesses, AStateSpoutShowsItsTable) {
  struct Prices : BaseStateSpout {
    void synchronize(SynchronizeOutputCollector& table) override { table.add("tea", 3); }
    void nextTuple(StateSpoutOutputCollector& table) override {
      table.remove("tea");
      table.add("cake", 5);
    }
  };
  SpoutHarness spout{Prices()};
  EXPECT_EQ(spout.table(), (std::map<Value, Value>{{"tea", 3}}));
  spout.nextTuple();
  EXPECT_EQ(spout.table(), (std::map<Value, Value>{{"cake", 5}}));
}

TEST(Harnesses, ABatchSpoutEmitsABatchAtATimeAndAgainIfItFails) {
  struct Days : BaseBatchSpout {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"batch", "day"}); }
    bool hasBatch(std::int64_t day) override { return day < 2; }
    void emitBatch(BatchId id, BatchOutputCollector& out) override { out.emit({id, id.number}); }
  };
  SpoutHarness spout{Days()};
  for (int i = 0; i < 2; ++i) spout.nextTuple();
  spout.ack(0);
  spout.fail(spout.emitted()[1].messageId);
  for (int i = 0; i < 2; ++i) spout.nextTuple();
  EXPECT_THAT(spout.readTuples(), TuplesAre({{BatchId{0, 0}, 0}, {BatchId{1, 0}, 1}, {BatchId{1, 1}, 1}}));
  EXPECT_TRUE(spout.finished());
}

Config withOneSecondTimeout() { return Config().put(keys::kMessageTimeout, 1); }

/// It emits each input, and acks it once `answer` is ready.
Bolt awaiting(const boost::fibers::shared_future<void>& answer) {
  return {{"n"}, [answer](const Tuple& input, OutputCollector& out) {
            out.emit(input.getValues());
            answer.wait();
            out.ack(input);
          }};
}

TEST(Harnesses, AFutureThatNobodyFulfilsIsAStallAndARestoreMakesTheBoltAnew) {
  boost::fibers::promise<void> promise;
  BoltHarness bolt(awaiting(promise.get_future().share()), withOneSecondTimeout());
  EXPECT_THAT(thrown<TopologyStalledException>([&] { bolt.execute(testTuple({1})); }),
              AllOf(HasSubstr("has waited 1 s of real time"), HasSubstr("future"), HasSubstr("Boost.Fiber")));
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{1}}));
  EXPECT_THAT(thrown([&] { bolt.execute(testTuple({2})); }), HasSubstr("call restore()"));

  promise.set_value();
  bolt.restore();
  bolt.execute(testTuple({3}));
  ASSERT_EQ(bolt.acked().size(), 1);
  EXPECT_EQ(bolt.acked()[0].getLong(0), 3);
}

TEST(Harnesses, AFiberThatKeepsOnSleepingDoesNotHideAStall) {
  boost::fibers::promise<void> never;
  Bolt stuck = awaiting(never.get_future().share());
  stuck.onPrepare = [](Bolt&) {
    boost::fibers::fiber([] {
      while (true) teacup::sleep(1ms);
    }).detach();
  };
  BoltHarness bolt(stuck, withOneSecondTimeout());
  EXPECT_THROW(bolt.execute(testTuple({1})), TopologyStalledException);
}

TEST(Harnesses, ADestructorThatStallsGivesAWarning) {
  struct WaitsAtItsEnd : BaseBasicBolt {
    void execute(const Tuple&, BasicOutputCollector&) override { hasExecuted = true; }
    // NOLINTNEXTLINE(bugprone-exception-escape): a new promise has no cause to throw.
    ~WaitsAtItsEnd() override {
      boost::fibers::promise<void> never;
      if (hasExecuted) never.get_future().wait();
    }
    bool hasExecuted = false;
  };
  EXPECT_THAT(logOf([] { BoltHarness(WaitsAtItsEnd(), withOneSecondTimeout()).execute(testTuple({1})); }),
              HasSubstr("while a harness was being destroyed, the component has waited 1 s"));
}

TEST(Harnesses, AnotherThreadCanEndAWaitInsideBoostFiber) {
  boost::fibers::promise<void> answer;
  std::promise<void> isWaiting;
  BoltHarness bolt(Bolt({"n"}, [&](const Tuple& input, OutputCollector& out) {
    // That fiber runs only once this call has begun to wait.
    auto future = answer.get_future();
    boost::fibers::fiber([&] { isWaiting.set_value(); }).detach();
    future.wait();
    out.ack(input);
  }));
  const std::jthread service([&, waiting = isWaiting.get_future()] {
    waiting.wait();
    answer.set_value();
  });
  bolt.execute(testTuple({1}));
  EXPECT_EQ(bolt.acked().size(), 1);
}

TEST(Harnesses, ABatchBoltIsMadeForEachBatch) {
  struct Total : BaseBatchBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"batch", "sum"}); }
    void prepare(const Config&, TopologyContext&, BatchOutputCollector& collector, BatchId given) override {
      out = &collector;
      id = given;
    }
    void execute(const Tuple& input) override { sum += input.getLong(1); }
    void finishBatch() override { out->emit({id, sum}); }
    BatchOutputCollector* out = nullptr;
    BatchId id{};
    std::int64_t sum = 0;
  };
  BoltHarness bolt{Total()};
  const BatchId first{0, 0}, second{1, 0}, empty{2, 0};
  for (const BatchId id : {first, second, first}) bolt.execute(testTuple({id, 10}));
  for (const BatchId id : {second, first, empty}) bolt.finishBatch(id);
  EXPECT_THAT(bolt.readTuples(), TuplesAre({{second, 10}, {first, 20}, {empty, 0}}));
}

}  // namespace
}  // namespace teacup::tests::kit
