#include <boost/fiber/future.hpp>
#include <teacup/async/async_bolt.hpp>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(AsyncBolts);

/// Input n takes `lengths[n]`, and gives n.
AsyncLambdaBolt::Function taking(const std::vector<Duration>& lengths) {
  return [lengths](const Tuple& input, BasicOutputCollector& out) {
    teacup::sleep(lengths[static_cast<std::size_t>(input.getLong(0))]);
    out.emit(input.getValues());
  };
}

/// The judge: when each result leaves, if inputs take a free place at once and keep it until their results have
/// left.
std::multiset<std::pair<Duration, std::size_t>> departuresOf(const std::vector<Duration>& lengths,
                                                             const AsyncOptions& options) {
  std::multiset<std::pair<Duration, std::size_t>> departures;
  std::multiset<Duration> freeAt;
  for (int place = 0; place < options.limit(); ++place) freeAt.insert(Duration());
  Duration latest{};
  for (std::size_t n = 0; n < lengths.size(); ++n) {
    const Duration end = freeAt.extract(freeAt.begin()).value() + std::min(lengths[n], *options.timeout());
    latest = options.isOrdered() ? std::max(latest, end) : end;
    freeAt.insert(latest);
    departures.emplace(latest, n);
  }
  return departures;
}

TEST(AsyncBolt, EachResultLeavesWhenAPlainModelSays) {
  forEachSeed(150, [](std::uint64_t seed) {
    Random random(seed);
    std::vector<Duration> lengths(1 + random.below(30));
    for (Duration& length : lengths) length = 2ms * random.below(40);
    AsyncOptions options = AsyncOptions().withLimit(1 + static_cast<int>(random.below(8))).withTimeout(61ms);
    if (seed % 2 == 0) options.withUnorderedResults();
    const auto fallback = [](const Tuple& input, BasicOutputCollector& out) { out.emit({input.getLong(0) + 100}); };

    std::multiset<std::pair<Duration, std::size_t>> departures;
    std::vector<std::size_t> order;
    const auto note = [&](const Tuple& input, auto&) {
      const auto n = static_cast<std::size_t>(input.getLong(0) % 100);
      EXPECT_EQ(input.getLong(0) >= 100, lengths[n] > 61ms);
      departures.emplace(teacup::now().time_since_epoch(), n);
      order.push_back(n);
    };
    TopologyBuilder builder =
        pair(numbers(std::ssize(lengths), seed % 3 == 0), asyncBolt({"n"}, taking(lengths), options, fallback));
    builder.setBolt("sink", basicBolt({}, note)).shuffleGrouping("bolt");
    completeTopology(builder.createTopology(), {.seed = seed, .tuning = EngineTuning::drawn(seed)});
    EXPECT_EQ(departures, departuresOf(lengths, options));
    EXPECT_TRUE(!options.isOrdered() || std::ranges::is_sorted(order));
  });
}

TEST(AsyncBolt, LosesNothingUnderFaultsAndExactlyOnceDoublesNothing) {
  forEachSeed(150, [](std::uint64_t seed) {
    const bool isExact = seed % 2 == 0;
    const auto lookUp = [hasBeenSlow = std::make_shared<std::atomic<bool>>(seed % 10 < 2)](const Tuple& input,
                                                                                           auto& out) {
      const bool isSlow = input.getLong(0) == 7 && !hasBeenSlow->exchange(true);
      boost::fibers::async([&] { teacup::sleep(isSlow ? 1h : input.getLong(0) % 5 * 1ms); }).get();
      out.emit(input.getValues());
    };
    AsyncOptions options = AsyncOptions().withLimit(1 + static_cast<int>(seed % 7));
    if (seed % 3 == 0) options.withUnorderedResults();
    TopologyBuilder builder = pair(numbers(0), asyncBolt({"n"}, lookUp, options), 2);
    builder.setBolt("tally", Tally(), 2).fieldsGrouping("bolt", {"n"});
    const auto provider = memoryStateProvider();
    builder.setStateProvider(provider);
    std::vector<Values> inputs(20);
    for (std::size_t n = 0; n < inputs.size(); ++n) inputs[n] = {n};

    Simulation simulation = variedSimulation(seed);
    simulation.faults = {Fault::crash("bolt", 0.05, 2), Fault::drop("", "", 0.01, 2)};
    LocalCluster cluster = seed % 10 < 2 ? LocalCluster() : LocalCluster(simulation);
    completeTopology(cluster, builder.createTopology(),
                     {.mockedSources = {{"spout", inputs}},
                      .replayFailed = true,
                      .conf = quiet().put(keys::kGuarantee, isExact ? "exactly-once" : "at-least-once")});
    std::map<Value, Value> counts;
    for (const int index : {0, 1})
      provider->load({"tally", index}, [&](const Value& n, const Value& count) { counts[n] = count; });
    EXPECT_EQ(counts.size(), inputs.size());
    for (const auto& [n, count] : counts)
      EXPECT_TRUE(!isExact || count == Value(1)) << n << " came " << count << " times";
  });
}

TEST_P(AsyncBolts, KeepToTheirLimitAndTheirOrder) {
  int inFlight = 0, most = 0;
  const auto lookUp = [&](const Tuple& input, BasicOutputCollector& out) {
    most = std::max(most, ++inFlight);
    teacup::sleep(input.getLong(0) % 7 * 20us);
    --inFlight;
    out.emit(input.getValues());
  };
  const auto checkOrder = [next = 0](const Tuple& input, auto&) mutable { EXPECT_EQ(input.getLong(0), next++); };
  TopologyBuilder builder = pair(numbers(1000, false), asyncBolt({"n"}, lookUp, AsyncOptions().withLimit(16)));
  builder.setBolt("sink", basicBolt({}, checkOrder)).shuffleGrouping("bolt");
  complete(builder, tinyQueues());
  EXPECT_EQ(countsOf("sink").executed, 1000U);
  EXPECT_LE(most, 16);
}

TEST_P(AsyncBolts, AnExceptionFailsTheTopologyWithItsOwnInput) {
  const auto lookUp = [](const Tuple& input, auto&) {
    teacup::sleep(100us);
    if (input.getLong(0) == 1) throw FailedException();
    if (input.getLong(0) == 3) throw std::runtime_error("no such customer");
  };
  EXPECT_THAT(thrown<TopologyFailedException>(
                  [&] { complete(pair(numbers(50), asyncBolt({}, lookUp, AsyncOptions().withLimit(4)))); }),
              AllOf(HasSubstr("while executing [3]"), HasSubstr("no such customer")));
}

TEST(AsyncBolt, HoldsItsSendersBackAndASlowReceiverTimesNoCallOut) {
  const auto lookUp = [](const Tuple& input, auto& out) {
    teacup::sleep(1ms);
    out.emit(input.getValues());
  };
  TopologyBuilder builder =
      pair(numbers(INT64_MAX, false), asyncBolt({"n"}, lookUp, AsyncOptions().withLimit(5).withTimeout(10ms)));
  builder.setBolt("slow", basicBolt({}, [](const Tuple&, auto&) { teacup::sleep(1s); })).shuffleGrouping("bolt");
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", tinyQueues(), builder.createTopology());
  cluster.advanceClusterTime(100s);
  const TopologyInfo info = cluster.getTopologyInfo("t");
  EXPECT_EQ(info.failure, "");
  EXPECT_EQ(info.countsOf("slow").executed, 100U);
  EXPECT_LE(info.countsOf("spout").emitted, 100U + 5 + 3 * 2);
}

TEST(AsyncBolt, ATimeoutFailsATrackedInputAndOtherwiseTheTopology) {
  const auto bolt = asyncBolt({"n"}, taking({1ms, 1h}), AsyncOptions().withTimeout(1s));
  const auto result = completeTopology(pair(numbers(2), bolt).createTopology(), {.conf = quiet()});
  EXPECT_THAT(result.readTuples("bolt"), TuplesAre({{0}}));
  EXPECT_THAT(result.failed("spout"), ElementsAre(Value(1)));
  EXPECT_THAT(failureOf(pair(numbers(2, false), bolt)),
              AllOf(HasSubstr("[1]"), HasSubstr("its timeout of 1000 ms")));
}

void neverReturns(const Tuple& /*input*/, BasicOutputCollector& /*out*/) {
  boost::fibers::promise<void> never;
  never.get_future().wait();
}

testkit::CompleteOptions exactlyOnceWith(int count) {
  testkit::CompleteOptions options{.conf = quiet().put(keys::kGuarantee, "exactly-once")};
  for (int n = 0; n < count; ++n) options.mockedSources["spout"].push_back({n});
  return options;
}

TEST(AsyncBolt, ACallThatTimesOutIsMadeAgainInItsPlace) {
  for (const char* guarantee : {"exactly-once", "at-least-once"}) {
    int calls = 0;
    const auto sometimesSlow = [&](const Tuple& input, BasicOutputCollector& out) {
      ++calls;
      if (calls % 10 == 0) teacup::sleep(1h);
      out.emit(input.getValues());
    };
    std::vector<std::int64_t> results;
    TopologyBuilder builder = pair(numbers(0), asyncBolt({"n"}, sometimesSlow, AsyncOptions().withTimeout(1s)));
    const auto note = [&](const Tuple& input, auto&) { results.push_back(input.getLong(0)); };
    builder.setBolt("sink", basicBolt({}, note)).shuffleGrouping("bolt");
    builder.setBolt("tally", Tally()).globalGrouping("bolt");
    testkit::CompleteOptions options = exactlyOnceWith(90);
    options.conf.put(keys::kGuarantee, guarantee);
    completeTopology(builder.createTopology(), options);
    EXPECT_EQ(results.size(), 90U);
    EXPECT_TRUE(std::ranges::is_sorted(results));
    EXPECT_EQ(calls, 99);
  }
}

TEST(AsyncBolt, RollbacksDoNotHideCallsThatNeverReturn) {
  TopologyBuilder builder = pair(numbers(0), asyncBolt({"n"}, neverReturns));
  builder.setBolt("tally", Tally()).globalGrouping("bolt");
  EXPECT_THAT(
      thrown<TopologyFailedException>([&] { completeTopology(builder.createTopology(), exactlyOnceWith(100)); }),
      HasSubstr("have timed out and still do not return"));
}

TEST(AsyncBolt, CallsThatAreStuckAtTheEndGetOneGraceAndAWarning) {
  const auto fallback = [](const Tuple&, auto& out) { out.emit({-1}); };
  const auto bolt = asyncBolt({"n"}, neverReturns, AsyncOptions().withTimeout(20s), fallback);
  EXPECT_THAT(completeTopology(pair(numbers(2), bolt).createTopology(), {.conf = quiet()}).warnings(),
              Contains(HasSubstr("2 calls still waiting after the timeout, in a deadlock")));

  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", quiet(), pair(numbers(2), bolt).createTopology());
  cluster.advanceClusterTime(1s);
  const TimePoint before = cluster.now();
  cluster.killTopology("t", {.wait_secs = 0});
  EXPECT_EQ(cluster.now() - before, 3s);
}

TEST(AsyncBolt, CallsThatNeverReturnAreAnsweredForUntilThereAreTooMany) {
  const auto fallback = [](const Tuple&, auto& out) { out.emit({-1}); };
  const auto bolt = asyncBolt({"n"}, neverReturns, AsyncOptions().withLimit(2).withTimeout(1ms), fallback);
  EXPECT_EQ(completeTopology(pair(numbers(10), bolt).createTopology(), {.conf = quiet()}).readTuples("bolt").size(),
            10U);
  EXPECT_THAT(failureOf(pair(numbers(1100), bolt)), HasSubstr("have timed out and still do not return"));
}

TEST(AsyncBolt, WrongOptionsAreRefused) {
  EXPECT_THAT(thrown<std::invalid_argument>([] { AsyncOptions().withLimit(0); }), HasSubstr("from 1 to 10000"));
  EXPECT_THAT(thrown<std::invalid_argument>([] { AsyncOptions().withTimeout(0s); }), HasSubstr("must be positive"));
  const TopologyBuilder builder = pair(numbers(1), asyncBolt({"n"}, taking({1s}), AsyncOptions().withTimeout(30s)));
  EXPECT_THAT(thrown([&] { completeTopology(builder.createTopology()); }),
              HasSubstr("must be less than topology.message.timeout.secs"));
}

TEST(AsyncBolt, RunsInAHarness) {
  testkit::BoltHarness harness(asyncBolt({"n"}, taking({30ms, 10ms, 1h}), AsyncOptions().withTimeout(1s),
                                         [](const Tuple&, auto& out) { out.emit({-1}); }));
  for (const int n : {0, 1, 2}) harness.execute(testkit::testTuple({n}));
  harness.advanceTime(29ms);
  EXPECT_THAT(harness.readTuples(), IsEmpty());
  harness.advanceTime(1ms);
  EXPECT_THAT(harness.readTuples(), TuplesAre({{0}, {1}}));
  harness.advanceTime(1s);
  EXPECT_THAT(harness.readTuples(), TuplesAre({{0}, {1}, {-1}}));
  EXPECT_EQ(harness.acked().size(), 3U);
}

}  // namespace
}  // namespace teacup::tests
