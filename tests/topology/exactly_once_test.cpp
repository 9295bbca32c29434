#include <teacup/state/timer_bolt.hpp>
#include <teacup/state/two_phase_commit_bolt.hpp>

#include "tests/topology/show_window.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(ExactlyOnce);

Config exactlyOnce() { return quiet().put(keys::kGuarantee, "exactly-once"); }

using Tallies = std::map<Value, Value>;

/// Adds a Tally after `source`, and returns what it has committed at the end of a simulation.
Tallies talliesAfter(const std::string& source, TopologyBuilder builder, const testkit::CompleteOptions& options) {
  const auto provider = memoryStateProvider();
  builder.setBolt("tally", Tally()).globalGrouping(source);
  builder.setStateProvider(provider);
  completeTopology(builder.createTopology(), options);
  Tallies tallies;
  provider->load({"tally", 0}, [&](const Value& key, const Value& count) { tallies[key] = count; });
  return tallies;
}

Tallies eachOnce(int count) {
  Tallies tallies;
  for (int n = 0; n < count; ++n) tallies[n] = 1;
  return tallies;
}

testkit::CompleteOptions withFaults(std::uint64_t seed, const Config& conf = exactlyOnce()) {
  return {.seed = seed,
          .conf = Config(conf).setNumWorkers(2),
          .faults = {Fault::drop("", "", 0.01, 3), Fault::duplicate("", "", 0.01, 3), Fault::crash("", 0.01, 3),
                     Fault::killWorker("", 0.005, 2)},
          .tuning = EngineTuning::drawn(seed, true)};
}

TEST(ExactlyOnceInSimulation, ALostTupleIsNotMadeUpForByADoubledOne) {
  const std::vector<Fault> faults = {Fault::drop("spout", "bolt", 0.1, 1),
                                     Fault::duplicate("spout", "bolt", 0.1, 1)};
  forEachSeed(30, [&](std::uint64_t seed) {
    EXPECT_EQ(talliesAfter("bolt", pair(Log(40), relay()),
                           {.seed = seed, .conf = exactlyOnce().setNumAckers(0), .faults = faults}),
              eachOnce(40));
  });
}

TEST(ExactlyOnceInSimulation, MockedSourcesRewind) {
  forEachSeed(30, [](std::uint64_t seed) {
    testkit::CompleteOptions options = withFaults(seed);
    for (int n = 0; n < 30; ++n) options.mockedSources["spout"].push_back({n});
    EXPECT_EQ(talliesAfter("bolt", pair(endless(), relay(), 2), options), eachOnce(30));
  });
}

TEST(ExactlyOnceInSimulation, ACountWindowComesBackAsItWas) {
  const TopologyBuilder builder = intoWindow(Log(40, 150ms), windowed(ShowWindow()).withWindow(Count{5}, Count{3}));
  const Tallies expected = talliesAfter("window", builder, {.conf = exactlyOnce()});
  EXPECT_EQ(expected.size(), 14);
  forEachSeed(60,
              [&](std::uint64_t seed) { EXPECT_EQ(talliesAfter("window", builder, withFaults(seed)), expected); });
}

TEST(ExactlyOnceInSimulation, StoredTuplesKeepTheirFieldsWhenTheCodeChanges) {
  struct ByName : ShowWindow {
    void execute(const TupleWindow& window) override {
      for (const Tuple& tuple : window.get()) out->emit({tuple.getValueByField("n"), 0, 0, 0});
    }
  };
  const auto provider = memoryStateProvider();
  LocalCluster cluster{Simulation{}};
  for (const bool swapped : {false, true}) {
    const auto widen = [swapped](const Tuple& input, BasicOutputCollector& out) {
      out.emit(swapped ? Values{"text", input.getValue(0)} : Values{input.getValue(0), "text"});
    };
    TopologyBuilder builder = pair(Log(20, 150ms), basicBolt(swapped ? Fields{"s", "n"} : Fields{"n", "s"}, widen));
    builder.setBolt("window", windowed(ByName()).withTumblingWindow(Count{20})).globalGrouping("bolt");
    builder.setBolt("tally", Tally()).globalGrouping("window");
    builder.setStateProvider(provider);
    cluster.submitTopology("t", exactlyOnce(), builder.createTopology());
    cluster.advanceClusterTime(swapped ? 10s : 1500ms);
    cluster.killTopology("t", {.wait_secs = 0});
  }
  Tallies tallies;
  provider->load({"tally", 0}, [&](const Value& key, const Value& count) { tallies[key] = count; });
  EXPECT_EQ(tallies, eachOnce(20));
}

TEST(ExactlyOnceInSimulation, AWindowOnTheClockHasEachTupleOnce) {
  for (const auto& window :
       {windowed(ShowWindow()).withTumblingWindow(700ms), windowed(ShowWindow()).withSessionWindow(200ms)}) {
    forEachSeed(30, [&](std::uint64_t seed) {
      Tallies tallies;
      for (const auto& [content, count] :
           talliesAfter("window", intoWindow(Log(30, 150ms), window), withFaults(seed))) {
        for (const Value& n : content.asList()) tallies[n] = count.asLong() + (tallies.contains(n) ? 1 : 0);
      }
      EXPECT_EQ(tallies, eachOnce(30));
    });
  }
}

/// Each input sets a timer for its own time plus 3, and cancels that of the input before it unless that is even.
struct Reminding : BaseTimerBolt {
  std::optional<EventTime> getEventTime() const override { return EventTime{"n"}; }
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
  void prepare(const Config&, TopologyContext& given, OutputCollector& collector) override {
    context = &given, out = &collector;
  }
  void initTimers(KeyedTimers& given) override { timers = &given; }
  void initState(KeyValueState&) override {}
  void execute(const Tuple& input) override {
    const std::int64_t n = input.getLong(0);
    EXPECT_LE(context->getWatermark().value_or(n), n);
    timers->set({KeyedTimer::Domain::EventTime, n + 3, n});
    if (n % 2 == 0) timers->cancel({KeyedTimer::Domain::EventTime, n + 2, n - 1});
    out->ack(input);
  }
  void onTimer(const KeyedTimer& timer) override { out->emit({timer.key.asLong() / 2}); }
  TopologyContext* context = nullptr;
  OutputCollector* out = nullptr;
  KeyedTimers* timers = nullptr;
};

TEST(ExactlyOnceInSimulation, EachTimerFiresOnceUnlessItIsCancelled) {
  forEachSeed(60, [](std::uint64_t seed) {
    EXPECT_EQ(talliesAfter("bolt", pair(Log(39, 150ms), Reminding()), withFaults(seed)), eachOnce(20));
  });
}

TEST(ExactlyOnceInSimulation, WhatIsDueWhenASourceFallsQuietFiresAfterARestartToo) {
  struct Quiet : Log {
    using Log::Log;
    void nextTuple() override {
      if (state->get("next", 0).asLong() < count) Log::nextTuple();
    }
  };
  const auto talliesOf = [](const ComponentObject& bolt, bool restarts) {
    const auto provider = memoryStateProvider();
    TopologyBuilder builder = pair(Quiet(26), relay(), 2);
    builder.setBolt("timed", bolt, 2).fieldsGrouping("bolt", {"n"});
    builder.setBolt("tally", Tally()).globalGrouping("timed");
    builder.setStateProvider(provider);
    LocalCluster cluster{Simulation{}};
    cluster.submitTopology("t", exactlyOnce().put(keys::kCheckpointInterval, 100), builder.createTopology());
    cluster.advanceClusterTime(500ms);
    if (restarts) cluster.killWorker(cluster.getTopologyInfo("t").workers.front().id);
    cluster.advanceClusterTime(1min);
    Tallies tallies;
    provider->load({"tally", 0}, [&](const Value& key, const Value& count) { tallies[key] = count; });
    return tallies;
  };
  for (const ComponentObject& bolt : {componentObject(tumblingOnEventTime(10ms)), componentObject(Reminding())}) {
    const Tallies expected = talliesOf(bolt, false);
    EXPECT_GE(expected.size(), 5);
    EXPECT_EQ(talliesOf(bolt, true), expected);
  }
}

TEST(KeyedTimersOnTheClock, FireAtTheirTimesAndOutliveAWorker) {
  struct Alarm : BaseTimerBolt {
    void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
    void initTimers(KeyedTimers& given) override { timers = &given; }
    void initState(KeyValueState&) override {}
    void execute(const Tuple& input) override {
      const KeyedTimer timer{KeyedTimer::Domain::Clock, std::abs(input.getLong(0)), "key"};
      input.getLong(0) < 0 ? timers->cancel(timer) : timers->set(timer);
      EXPECT_THROW(timers->set({KeyedTimer::Domain::EventTime, 0, 0}), Error);
      out->ack(input);
    }
    void onTimer(const KeyedTimer&) override { rung->add(teacup::now().time_since_epoch() / 1ms); }
    Notes<std::int64_t>* rung = nullptr;
    OutputCollector* out = nullptr;
    KeyedTimers* timers = nullptr;
  } alarm;
  Notes<std::int64_t> rung;
  alarm.rung = &rung;
  FeederSpout feeder({"n"});
  for (const std::int64_t time : {INT64_MAX, 9000L, 500L, 500L, 7000L, -7000L}) feeder.feed({time});
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", {}, pair(feeder, alarm).createTopology());
  cluster.advanceClusterTime(2500ms);
  cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id);
  cluster.advanceClusterTime(10s);
  EXPECT_THAT(rung.items(), ElementsAre(500, 9000));
}

TEST_P(ExactlyOnce, AFailedTupleSendsAllBack) {
  std::atomic<bool> failed = false;
  const auto failingOnce = [&](const Tuple& input, BasicOutputCollector& out) {
    if (input.getLong(0) == 7 && !failed.exchange(true)) throw FailedException();
    out.emit(input.getValues());
  };
  EXPECT_EQ(talliesAfter("bolt", pair(Log(20), basicBolt({"n"}, failingOnce)),
                         {.conf = exactlyOnce(), .realThreads = !GetParam()}),
            eachOnce(20));
}

TEST_P(ExactlyOnce, ABarrierWaitsForWhatAChildStillOwes) {
  const TopologyBuilder builder = pair(Log(30, 1ms), ShellBolt(pystorm("deferring"), {"n"}));
  const Config conf = exactlyOnce().put(keys::kCheckpointInterval, 5);
  EXPECT_EQ(talliesAfter("bolt", builder,
                         {.conf = conf,
                          .faults = GetParam() ? std::vector{Fault::crash("tally", 0.1)} : std::vector<Fault>(),
                          .realThreads = !GetParam()}),
            eachOnce(30));
}

/// Keeps each input for `delay`, and then emits it anchored and acks it.
struct Delaying : IRichBolt {
  explicit Delaying(Duration length) : delay(length) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
  void prepare(const Config&, TopologyContext& given, OutputCollector& collector) override {
    context = &given;
    out = &collector;
  }
  void execute(const Tuple& input) override {
    context->schedule(delay, [this, input] {
      out->emit(input, input.getValues());
      out->ack(input);
    });
  }
  Duration delay;
  TopologyContext* context = nullptr;
  OutputCollector* out = nullptr;
};

TEST_P(ExactlyOnce, ABarrierWaitsForTheInputsThatABoltKeeps) {
  forEachSeed(GetParam() ? 30 : 2, [&](std::uint64_t seed) {
    testkit::CompleteOptions options = withFaults(seed, exactlyOnce().put(keys::kCheckpointInterval, 5));
    if (!GetParam()) options = {.conf = options.conf, .realThreads = true};
    EXPECT_EQ(talliesAfter("bolt", pair(Log(30, 1ms), Delaying(20ms), 2), options), eachOnce(30));
  });
}

TEST_P(ExactlyOnce, TheLastWindowWaitsForTheInputsThatABoltKeeps) {
  for (const Config& conf : {exactlyOnce(), quiet()}) {
    TopologyBuilder builder = pair(Log(20, 2ms), Delaying(30ms));
    builder.setBolt("window", tumblingOnEventTime(10ms)).globalGrouping("bolt");
    const auto result = completeTopology(builder.createTopology(), {.conf = conf, .realThreads = !GetParam()});
    EXPECT_THAT(contentsOf(result.readTuples("window")),
                ElementsAre("[0]", "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]", "[11, 12, 13, 14, 15, 16, 17, 18, 19]"));
  }
}

TEST(KeptInputs, ACountWindowFiresForATupleThatComesAfterTheEndOfTheInput) {
  TopologyBuilder builder = pair(numbers(1), Delaying(30ms));
  builder.setBolt("window", windowed(ShowWindow()).withTumblingWindow(Count{5})).globalGrouping("bolt");
  EXPECT_THAT(contentsOf(completeTopology(builder.createTopology()).readTuples("window")), ElementsAre("[0]"));
}

TEST(ExactlyOnceInSimulation, ABoltThatKeepsAnInputTooLongFailsTheJobAndOneThatDropsItDoesNot) {
  EXPECT_THAT(failureOf(pair(Log(3), Delaying(1h)), exactlyOnce()),
              AllOf(HasSubstr("bolt \"bolt\""), HasSubstr("3 inputs that the bolt keeps")));
  struct NeverAcks : Delaying {
    using Delaying::Delaying;
    void execute(const Tuple& input) override { out->emit(input.getValues()); }
  };
  EXPECT_EQ(talliesAfter("bolt", pair(Log(30, 1ms), NeverAcks(0ms)), {.conf = exactlyOnce()}), eachOnce(30));
}

TEST_P(ExactlyOnce, AnInactiveTopologyOpensNoSpoutAndIsKilledAtOnce) {
  cluster.submitTopology("t", exactlyOnce().setMessageTimeoutSecs(3600), pair(Log(5), Tally()).createTopology(),
                         {.initial_status = TopologyInitialStatus::Inactive});
  cluster.rebalance("t", {.restart_tasks = true});
  EXPECT_EQ(countsOf("spout").emitted, 0);
  cluster.activate("t");
  cluster.awaitCompletion("t");
  EXPECT_EQ(countsOf("bolt").executed, 5);
}

TEST(ExactlyOnceInSimulation, WhatCannotHaveItIsRefusedByName) {
  const auto refusal = [](const TopologyBuilder& builder) {
    return thrown<InvalidTopologyException>(
        [&] { completeTopology(builder.createTopology(), {.conf = exactlyOnce()}); });
  };
  EXPECT_THAT(refusal(pair(numbers(1), Tally())), HasSubstr("spout \"spout\" cannot go back to a checkpoint"));
  TopologyBuilder cycle = pair(Log(1), Tally());
  cycle.setBolt("round", relay()).shuffleGrouping("spout").shuffleGrouping("round", "side");
  EXPECT_THAT(refusal(cycle), HasSubstr("bolt \"round\" is in a cycle"));
  EXPECT_THAT(refusal(pair(FixedTupleSpout({"n"}, {}), sink())), HasSubstr("needs a stateful spout or bolt"));
}

TEST(ExactlyOnceInSimulation, ACheckpointStoresOnlyTheTuplesThatAreNewToAWindow) {
  struct Counting : StateProvider {
    Commit open() override { return {}; }
    void load(const StateOwner&, const std::function<void(Value, Value)>&) override {}
    void commit(const Commit&, const StateChanges& changes) override {
      sizes.push_back(0);
      for (const auto& entry : changes) sizes.back() += entry.second.size();
    }
    std::vector<std::size_t> sizes;
  };
  const auto provider = std::make_shared<Counting>();
  TopologyBuilder builder = intoWindow(Log(1000, 100ms), windowed(ShowWindow()).withWindow(Count{500}, Count{100}));
  builder.setStateProvider(provider);
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", exactlyOnce(), builder.createTopology());
  cluster.advanceClusterTime(40s);
  EXPECT_THAT(provider->sizes, AllOf(testing::SizeIs(testing::Ge(25)), testing::Each(testing::Le(30))));
}

TEST(ExactlyOnceInSimulation, ASpoutGoesOnWhileABarrierIsHeldUpUntilMuchHasBeenPutAside) {
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", exactlyOnce().put(keys::kReceiveBuffer, 100),
                         pair(Log(INT64_MAX, 10ms), Delaying(20s)).createTopology());
  const auto emitted = [&] { return cluster.getTopologyInfo("t").countsOf("spout").emitted; };
  cluster.advanceClusterTime(3s);
  EXPECT_GE(emitted(), 299);
  cluster.advanceClusterTime(15s);
  EXPECT_LT(emitted(), 600);
  cluster.advanceClusterTime(5s);
  EXPECT_GT(emitted(), 600);
}

TEST(ExactlyOnceInSimulation, ASpoutHearsOfACommitOnlyWhenTheSinksHaveMadeIt) {
  struct Position : Log {
    using Log::Log;
    void preCommit(std::int64_t txid) override { notes->add(text::cat("spout ", txid)); }
    Notes<std::string>* notes = nullptr;
  } spout(1);
  struct SlowSink : BaseTwoPhaseCommitBolt {
    void execute(const Tuple&) override {}
    Value prepareTransaction(std::int64_t txid) override { return txid; }
    void commitTransaction(const Value& handle) override {
      teacup::sleep(10ms);
      notes->add("sink " + handle.toString());
    }
    void abortTransactions() override {}
    Notes<std::string>* notes = nullptr;
  } sink;
  Notes<std::string> notes;
  spout.notes = &notes;
  sink.notes = &notes;
  completeTopology(pair(spout, sink).createTopology(), {.conf = exactlyOnce()});
  EXPECT_THAT(std::vector({notes.items(2)[0], notes.items()[1]}), ElementsAre("sink 0", "spout 0"));
}

TEST(StatefulSpouts, AtLeastOnceTheyGoBackToWhatHasBeenAcked) {
  forEachSeed(60, [](std::uint64_t seed) {
    EXPECT_EQ(talliesAfter("bolt", pair(Log(30, 150ms), relay(), 2), withFaults(seed, quiet())).size(), 30);
  });
}

}  // namespace
}  // namespace teacup::tests
