// Predictions are judged by queueing theory, by arithmetic, and by the engine itself in the simulator.
#include <teacup/cluster/prediction.hpp>
#include <teacup/values/json.hpp>

#include "tests/localcluster/kit_components.hpp"
#include "tests/support/zipf.hpp"

namespace teacup::tests::predictions {
namespace {

using prediction::Cost;
using testing::DoubleNear;
using testkit::predictGrouping;
using enum Grouping::Kind;

auto isWithin(double fraction, double expected) { return DoubleNear(expected, expected * fraction); }

/// Erlang's formula gives the chance that a tuple waits no longer than that in M/D/1, with a cost of 1.
double chanceOfWaitUpTo(long double wait, long double load) {
  long double sum = 0;
  for (int k = 0; k <= wait; ++k)
    sum += std::pow(load * (k - wait), k) / std::tgamma(k + 1.0L) * std::exp(load * (wait - k));
  return static_cast<double>((1 - load) * sum);
}

double latencyOfMD1(double fraction, double load) {
  double wait = 0;
  while (chanceOfWaitUpTo(wait, load) < fraction) wait += 0.002;
  return 1 + wait;
}

TEST(QueueingTheory, AgreesWithThePredictedLatencies) {
  for (const double load : {0.3, 0.6, 0.8}) {
    SCOPED_TRACE(load);
    testkit::GroupingScenario scenario{.keys = {"a"}, .cost = 1ms, .tasks = 1, .rate = load * 1000};
    const prediction::Latency fixed = predictGrouping({Shuffle}, scenario).latency.value();
    EXPECT_THAT(fixed.median / 1ms, isWithin(0.05, latencyOfMD1(0.5, load)));
    EXPECT_THAT(fixed.percentile99 / 1ms, isWithin(0.05, latencyOfMD1(0.99, load)));
    scenario.cost = Cost::exponential(1ms);
    const prediction::Latency varying = predictGrouping({Shuffle}, scenario).latency.value();
    EXPECT_THAT(varying.median / 1ms, isWithin(0.05, std::log(2) / (1 - load)));
    EXPECT_THAT(varying.percentile99 / 1ms, isWithin(0.05, std::log(100) / (1 - load)));
  }
}

/// Runs the scenario through the engine, with a bolt that sleeps on the simulator's clock.
double throughputOfTheEngine(const Grouping& grouping, const testkit::GroupingScenario& scenario) {
  TopologyBuilder builder;
  builder.conf().put(keys::kMaxSpoutPending, scenario.pending.value()).put(keys::kExplain, false);
  builder.setSpout("in", Spout([&scenario, next = std::size_t{0}](SpoutOutputCollector& out) mutable {
                     if (next == scenario.keys.size()) return out.finish();
                     out.emit({scenario.keys[next]}, next);
                     ++next;
                   }));
  const Grouping byOwnField{grouping.kind, grouping.fields.empty() ? teacup::Fields() : teacup::Fields{"n"}};
  builder.setBolt("bolt", basicBolt({}, [](const Tuple&, auto&) { teacup::sleep(1ms); }), scenario.tasks)
      .grouping({"in"}, byOwnField);
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("job", {}, builder.createTopology());
  cluster.awaitCompletion("job");
  return static_cast<double>(scenario.keys.size()) / prediction::Seconds(cluster.now().time_since_epoch()).count();
}

TEST(QueueingTheory, TheEngineAgreesWithThePredictedThroughputs) {
  Random random(1);
  for (const testkit::NamedGrouping& named : testkit::builtInGroupings()) {
    if (!named.isContender) continue;
    for (const bool comesInBursts : {false, true}) {
      testkit::GroupingScenario scenario{.keys = zipfKeys(12'000, 300, 1.5 * random.fraction(), random.next()),
                                         .cost = 1ms,
                                         .tasks = static_cast<int>(2 + random.below(15)),
                                         .pending = static_cast<int>(4 + random.below(100))};
      if (comesInBursts) std::ranges::sort(scenario.keys);
      EXPECT_THAT(predictGrouping(named.grouping, scenario).tuplesPerSecond,
                  isWithin(0.05, throughputOfTheEngine(named.grouping, scenario)))
          << named.name << ", " << scenario.tasks << " tasks, " << scenario.pending.value() << " pending";
    }
  }
}

TEST(GroupingPrediction, TheOrderOfTheKeysCountsThroughTheQueuesAlone) {
  testkit::GroupingScenario scenario{.keys = {}, .cost = 1ms, .tasks = 4};
  for (int i = 0; i < 200'000; ++i) scenario.keys.emplace_back(i % 4);
  EXPECT_THAT(predictGrouping({Fields, {"key"}}, scenario).tuplesPerSecond, isWithin(0.01, 4000));
  std::ranges::sort(scenario.keys);
  const testkit::GroupingPrediction sorted = predictGrouping({Fields, {"key"}}, scenario);
  EXPECT_THAT(sorted.tuplesPerSecond, isWithin(0.06, 1000));
  EXPECT_EQ(sorted.imbalance, 1);
  EXPECT_EQ(sorted.copiesPerKey, 1);
}

TEST(GroupingPrediction, TheSendersTheCoresOrThePendingTuplesMayBeTheLimit) {
  const auto throughputOf = [](const testkit::GroupingScenario& scenario) {
    return predictGrouping({Shuffle}, scenario).tuplesPerSecond;
  };
  EXPECT_THAT(throughputOf({.keys = {1}, .cost = 1ms, .tasks = 8, .senders = 2, .senderCost = 2ms}),
              isWithin(0.01, 1000));
  EXPECT_THAT(throughputOf({.keys = {1}, .cost = 1ms, .tasks = 8, .cores = 3}), isWithin(0.01, 3000));
  EXPECT_THAT(throughputOf({.keys = {1}, .cost = 1ms, .tasks = 8, .pending = 2}), isWithin(0.01, 2000));
  EXPECT_FALSE(predictGrouping({Global}, {.keys = {1}, .cost = 1ms, .rate = 1001}).latency);
}

TEST(GroupingPrediction, AdviceTakesAGroupingOfTheUsersOwn) {
  struct FirstTwo : CustomStreamGrouping {
    void prepare(const GroupingContext& context) override { tasks = context.targetTasks; }
    void chooseTasks(ValuesView values, std::vector<int>& chosen) override {
      chosen.push_back(tasks[values[0].as<std::size_t>() % 2 % tasks.size()]);
    }
    std::span<const int> tasks;
  };
  const testkit::AdviceOptions options{.groupings = {{"<two>", Grouping::of(FirstTwo())}, {"shuffle", {Shuffle}}},
                                       .sweep = {1, 2}};
  const testkit::GroupingAdvice advice = testkit::adviseOnGroupings({.keys = {0, 1}, .cost = 1ms}, options);
  EXPECT_THAT(advice.entries[0].prediction.tuplesPerSecond, isWithin(0.01, 2000));
  EXPECT_EQ(advice.entries[0].usefulTasks, 2);
  EXPECT_EQ(advice.entries[1].usefulTasks, std::nullopt);
  EXPECT_THAT(advice.report(), AllOf(HasSubstr("Recommended: shuffle."), HasSubstr("<two> gives 2,000")));
  EXPECT_THAT(advice.chart(), HasSubstr("&#60;two&#62;"));
}

TEST(Cost, ReadsEachDistributionAndDrawsItsMean) {
  for (const auto& [written, mean] : std::map<std::string, double>{{"400us", 400e-6},
                                                                   {"1.5 ms", 1.5e-3},
                                                                   {"exponential:2s", 2},
                                                                   {"uniform:100ns,700ns", 400e-9},
                                                                   {"lognormal:1ms,10ms", 1.632e-3}}) {
    const Cost cost = Cost::parse(written);
    Random random;
    double sum = 0;
    for (int i = 0; i < 50'000; ++i) sum += cost.draw(random).count();
    EXPECT_THAT(cost.mean().count(), isWithin(0.001, mean)) << written;
    EXPECT_THAT(sum / 50'000, isWithin(0.02, mean)) << written;
  }
  for (const char* wrong : {"", "400", "-1ms", "nanms", "2 h", "61s", "uniform:2ms,1ms", "uniform:1ms",
                            "normal:1ms", "lognormal:0,1ms"}) {
    EXPECT_THROW(Cost::parse(wrong), UsageError) << wrong;
  }
}

/// "lines" → "split" → "count"; each line has three words, of which one is always the same.
TopologyBuilder splittingAndCounting() {
  TopologyBuilder builder;
  builder.setSpout("lines", numbers(300));
  const auto split = [](const Tuple& in, BasicOutputCollector& out) {
    for (const std::int64_t word : {std::int64_t{0}, in.getLong(0), in.getLong(0) + 1000}) out.emit({word});
  };
  builder.setBolt("split", basicBolt({"word"}, split), 2).shuffleGrouping("lines");
  builder.setBolt("count", sink(), 4).fieldsGrouping("split", {"word"});
  return builder;
}

TopologyPrediction predictWith(const std::string& json, const TopologyBuilder& builder = splittingAndCounting()) {
  return predictTopology(builder.createTopology(), Config(parseJson("{" + json + "}").asMap()));
}

const std::string kGiven = R"("teacup.predict.costs": {"split": "100us", "count": "200us"},
                              "teacup.predict.fanouts": {"split": 3}, )";

TEST(TopologyPrediction, FindsTheBottleneckAndWhatARateNeeds) {
  const TopologyPrediction roomy =
      predictWith(kGiven + R"("teacup.predict.cores": 16, "teacup.predict.rate": 20000)");
  EXPECT_THAT(roomy.highestRate, isWithin(0.02, 4 / 600e-6));
  EXPECT_EQ(roomy.bottleneck, "count");
  EXPECT_FALSE(roomy.latency);
  const TopologyPrediction::Needs needs = roomy.needs.value();
  EXPECT_EQ(needs.executors.at("split"), 3);
  EXPECT_THAT(needs.executors.at("count"), AllOf(testing::Ge(15), testing::Le(17)));
  EXPECT_EQ(needs.cores, 18);
}

TEST(TopologyPrediction, CoresAndCrossingsCount) {
  const TopologyPrediction narrow = predictWith(kGiven + R"("teacup.predict.cores": 2)");
  EXPECT_THAT(narrow.highestRate, isWithin(0.02, 2 / 700e-6));
  EXPECT_THAT(narrow.limit, HasSubstr("cores"));
  // Each executor has a worker of its own, so a line and each of its words cross once.
  const TopologyPrediction spread = predictWith(kGiven + R"("topology.workers": 7, "teacup.predict.rate": 1,
      "teacup.predict.crossing.cost": "500us", "teacup.predict.crossing.delay": "10ms")");
  EXPECT_THAT(spread.highestRate, isWithin(0.02, 2 / 1600e-6));
  EXPECT_THAT(spread.latency.value().median / 1ms, DoubleNear(0.5 + 10 + 1.6 + 10 + 0.4, 0.21));
}

TEST(TopologyPrediction, MeasuresFanOutsAndKeysAndSeesAHotKey) {
  const TopologyPrediction measured =
      predictWith(R"("teacup.predict.waits": {"count": "10ms"}, "teacup.predict.rate": 1000,
                                                     "teacup.predict.run.ms": 600000)");
  EXPECT_EQ(measured.components.at(1).fanOut, 3);
  EXPECT_GT(measured.components.at(1).cost.mean(), 0s);
  EXPECT_THAT(measured.report(),
              AllOf(HasSubstr("The bottleneck is bolt \"count\". Its busiest executor has 2 times"),
                    HasSubstr("More executors do not help bolt \"count\"")));
}

TEST(TopologyPrediction, EachSubscribedStreamGetsTuplesWithoutARun) {
  struct TwoStreams : BaseBasicBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
      declarer.declareStream("a", {"n"});
      declarer.declareStream("b", {"n"});
    }
    void execute(const Tuple&, BasicOutputCollector&) override {}
  };
  TopologyBuilder builder;
  builder.setSpout("in", numbers(1));
  builder.setBolt("route", TwoStreams()).shuffleGrouping("in");
  builder.setBolt("quick", sink()).shuffleGrouping("route", "a");
  builder.setBolt("slow", sink()).shuffleGrouping("route", "b");
  const std::string waits = R"("teacup.predict.waits": {"route": "1us", "quick": "1us", "slow": "1ms"})";
  EXPECT_THAT(predictWith(waits, builder).highestRate, isWithin(0.01, 1000));
  EXPECT_THAT(predictWith(waits + R"(, "teacup.predict.fanouts": {"route": {"b": 0.5}})", builder).highestRate,
              isWithin(0.01, 2000));
  EXPECT_THAT(predictWith("", builder).report(), HasSubstr("no tuple of bolt \"slow\""));
}

TEST(TopologyPrediction, TasksShareExecutorsAsTheyDoInARun) {
  struct FirstTwoInTurn : CustomStreamGrouping {
    std::span<const int> tasks;
    std::size_t sent = 0;
    void prepare(const GroupingContext& context) override { tasks = context.targetTasks; }
    void chooseTasks(ValuesView, std::vector<int>& chosen) override {
      chosen.push_back(tasks[sent % 2]);
      ++sent;
    }
  };
  TopologyBuilder builder;
  builder.setSpout("in", numbers(1));
  builder.setBolt("slow", sink(), 2).setNumTasks(3).customGrouping("in", FirstTwoInTurn());
  // The first executor has both of those tasks.
  EXPECT_THAT(predictWith(R"("teacup.predict.waits": {"slow": "1ms"})", builder).highestRate, isWithin(0.01, 1000));
}

TEST(TopologyPrediction, AStatefulBoltHoldsItsAcksUntilACheckpoint) {
  TopologyBuilder builder;
  builder.setSpout("in", numbers(1));
  builder.setBolt("count", kit::StatefulCount()).globalGrouping("in");
  const TopologyPrediction predicted = predictWith(
      R"("teacup.predict.costs": {"count": "1us"}, "topology.max.spout.pending": 100, "teacup.predict.rate": 10000)",
      builder);
  EXPECT_THAT(predicted.highestRate, isWithin(0.01, 100));
  EXPECT_THAT(predicted.limit, HasSubstr("topology.max.spout.pending"));
  EXPECT_GE(predicted.needs.value().pending, 10'000);
}

TEST(TopologyPrediction, NamesAMistakeInItsConfig) {
  const auto refusalOf = [](const std::string& json) { return thrown<UsageError>([&] { predictWith(json); }); };
  EXPECT_THAT(refusalOf(R"("teacup.predict.costs": {"cuont": "1ms"})"), HasSubstr("did you mean \"count\""));
  EXPECT_THAT(refusalOf(R"("teacup.predict.waits": {"count": 5})"),
              HasSubstr("teacup.predict.waits: \"5\" is no cost"));
  EXPECT_THAT(refusalOf(R"("teacup.predict.executors": {"count": 0})"), HasSubstr("from 1 to 4096"));
  TopologyBuilder empty;
  empty.setSpout("in", numbers(0));
  empty.setBolt("bolt", sink()).shuffleGrouping("in");
  EXPECT_THAT(thrown([&] { predictWith("", empty); }), HasSubstr("nothing to measure"));
}

}  // namespace
}  // namespace teacup::tests::predictions
