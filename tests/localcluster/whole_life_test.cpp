// What checkConsistency and checkUpgrade vary, how they compare, and what they report.
#include "examples/tests/gallery_of_state_and_time.hpp"
#include "tests/localcluster/kit_components.hpp"

namespace teacup::tests::lives {
namespace {

using gallery::exactlyOnceFrom;
using gallery::Updating;
using testing::Not;
using testkit::Output;

class ConsistencyOfLives : public testing::Test {
 protected:
  /// Returns the report of a failure, or of what a pass has covered.
  std::string check(const gallery::Job& job, testkit::ConsistencyOptions options = {}) {
    return check(job.topology, {.generatedSources = job.inputs}, std::move(options));
  }
  std::string check(const StormTopology& topology, const testkit::CompleteOptions& run,
                    testkit::ConsistencyOptions options = {}) {
    options.schedules = kSchedules;
    options.replayFile = folder.path("r.json");
    options.printsCoverage = false;
    try {
      return testkit::checkConsistency(topology, run, options).report();
    } catch (const testkit::ExplorationFailure& failure) {
      return failure.what();
    }
  }
  std::string upgrade(const StormTopology& old, const StormTopology& next) {
    return thrown([&] {
      testkit::checkUpgrade(old, next, {.generatedSources = testkit::GeneratedInputs()},
                            {.schedules = 60, .replayFile = folder.path("r.json"), .printsCoverage = false});
    });
  }

  static constexpr int kSchedules = 120;
  const std::string passes = "120 schedules pass";
  const TemporaryFolder folder;
};

StormTopology summing(const char* id = "sum") {
  const auto add = [](const Tuple& in, KeyValueState& state) {
    state.put("sum", state.get("sum", 0.0).asDouble() + in.getDouble(0));
  };
  TopologyBuilder builder = exactlyOnceFrom({"value"});
  builder.setBolt("relay", basicBolt({"value"}, [](const Tuple& in, auto& out) { out.emit(in.getValues()); }), 3)
      .shuffleGrouping("in");
  builder.setBolt(id, Updating(add)).globalGrouping("relay");
  return builder.createTopology();
}

TEST_F(ConsistencyOfLives, DoublesMayBeAddedInAnyOrder) {
  const testkit::CompleteOptions run{.mockedSources = {{"in", {{26.2721}, {41.6111}, {59.3337}}}}};
  EXPECT_THAT(check(summing(), run), HasSubstr(passes));
  EXPECT_THAT(check(summing(), {.mockedSources = {{"in", {{1e9 + 0.1}, {0.3}, {-1e9 - 0.4}}}}}), HasSubstr(passes));
  EXPECT_THAT(check(summing(), run, {.tolerance = {0, 0}}), HasSubstr("differs"));
  EXPECT_THAT(check(summing(), run, {.outputs = {Output::stateOf("sum").comparedBy(std::equal_to())}}),
              HasSubstr("differs"));
}

TEST(Tolerance, CoversRoundingAndNothingMore) {
  const std::vector<Values> sums{{"a", Value::list({0.1 + 0.2})}, {"b", 7}};
  EXPECT_THAT(sums, testkit::TuplesAre({{"a", Value::list({0.3})}, {"b", 7}}));
  EXPECT_THAT(sums, Not(testkit::TuplesAre({{"a", Value::list({0.3})}, {"b", 7}}).comparedBy(std::equal_to())));
  EXPECT_THAT(sums, Not(testkit::UnorderedTuplesAre({{"a", Value::list({0.3000001})}, {"b", 7}})));
  EXPECT_FALSE(testkit::Tolerance()({1'000'000'000'000}, {1'000'000'000'001}));
  EXPECT_FALSE(testkit::Tolerance()({INFINITY}, {1e308}));
}

TEST_F(ConsistencyOfLives, EachVariationFindsWhatOnlyItShows) {
  const testkit::LifeOptions nothing{.pace = false, .runs = false, .tasks = false};
  const auto withoutFaults = [&](const gallery::Job& job, const testkit::LifeOptions& varies) {
    return check(job, {.underFaults = false, .varies = varies});
  };
  const gallery::Job plainMember = gallery::countInPlainMember(false);
  EXPECT_THAT(withoutFaults(plainMember, nothing), HasSubstr(passes));
  EXPECT_THAT(withoutFaults(plainMember, {.pace = false, .runs = true, .tasks = false}),
              testing::ContainsRegex("life: [^;]*; the [a-z, ]* again; [^;]*\n"));
  const gallery::Job wrongKey = gallery::keyDiffersFromGrouping(false);
  EXPECT_THAT(withoutFaults(wrongKey, nothing), HasSubstr(passes));
  EXPECT_THAT(withoutFaults(wrongKey, {.pace = false}), HasSubstr("life: \"count\" has "));
  const gallery::Job shortLag = gallery::lagTooSmall(false);
  EXPECT_THAT(withoutFaults(shortLag, {.tasks = false}),
              AllOf(HasSubstr("is late"), HasSubstr("has a lag of 1000 ms")));
}

TEST_F(ConsistencyOfLives, AReportHasTheUsersEventsOfBothRuns) {
  const std::string report = check(gallery::tieGoesByArrival(false));
  EXPECT_THAT(report, AllOf(HasSubstr("the plain run parts from it at event"), HasSubstr("in its state"),
                            HasSubstr("checkpoint 0 is stored"), Not(HasSubstr("$"))));
}

TEST_F(ConsistencyOfLives, APlainFunctionFindsWhatIsAlwaysWrong) {
  const auto total = [](double start) {
    return Output::stateOf("sum").expecting([start](const testkit::RunInputs& inputs) {
      double sum = start;
      for (const Values& tuple : inputs.of("in")) sum += tuple[0].asDouble();
      return inputs.of("in").empty() ? std::vector<Values>() : std::vector<Values>{{"sum", sum}};
    });
  };
  EXPECT_THAT(check({summing()}, {.outputs = {total(0)}}), HasSubstr(passes));
  EXPECT_THAT(check({summing()}, {.outputs = {total(1)}}),
              AllOf(HasSubstr("differs from what is expected"), HasSubstr("input of \"in\": [1]\n")));
}

TEST_F(ConsistencyOfLives, AReportSaysWhyABoltSeesATupleAgain) {
  TopologyBuilder builder = exactlyOnceFrom({"word"});
  builder.setBolt("log", sink()).shuffleGrouping("in");
  EXPECT_THAT(check({builder.createTopology()}), HasSubstr("\"log\" is no sink that commits"));
  EXPECT_THAT(check({builder.createTopology()}, {.outputs = {Output::receivedBy("log").asSet()}}),
              HasSubstr(passes));
}

TEST_F(ConsistencyOfLives, TimersAreNotCutShortByAFurtherRun) {
  gallery::Job job = gallery::timerTakesLaterRecords(true);
  job.topology.conf.put(keys::kGuarantee, "at-least-once");
  EXPECT_THAT(check(job), AllOf(HasSubstr(passes), HasSubstr("left out: further runs")));
}

TEST_F(ConsistencyOfLives, AnEntryMayExpire) {
  const auto count = [](const Tuple& in, KeyValueState& state) {
    state.put(in.getValue(0), state.get(in.getValue(0), 0).asLong() + 1, 5s);
  };
  TopologyBuilder builder = exactlyOnceFrom({"word"});
  builder.setBolt("count", Updating(count)).globalGrouping("in");
  EXPECT_THAT(check({builder.createTopology()}), AllOf(HasSubstr(passes), HasSubstr("outlive an entry")));
}

TEST_F(ConsistencyOfLives, APassWarnsOfALossThatItCannotCompare) {
  struct Unanchored : BaseRichBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"time"}); }
    void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
    void execute(const Tuple& in) override {
      out->emit(in.getValues());
      out->ack(in);
    }
    OutputCollector* out = nullptr;
  };
  AggregateBolt count = AggregateBolt().count("n");
  count.withTumblingWindow(10s).withTimestampField("time").withLag(1s);
  TopologyBuilder builder;
  builder.setSpout("in", testkit::FixedTupleSpout({"time"}, {}));
  builder.setBolt("relay", Unanchored()).globalGrouping("in");
  builder.setBolt("count", count).globalGrouping("relay");
  EXPECT_THAT(check({builder.createTopology()}), HasSubstr("warning: bolt \"relay\" never anchors"));
}

TEST_F(ConsistencyOfLives, APassSaysWhatItHasCovered) {
  const std::string report = check(gallery::lagTooSmall(true));
  for (const char* part : {"distinct orders on ", "time is times (milliseconds) up to 5000 ms out of order",
                           "compared: what \"count\" emits", "a crash (", "a killed worker (", "a pause (",
                           "a restart (", "other numbers of tasks (", "never ran: nothing"}) {
    EXPECT_THAT(report, HasSubstr(part));
  }
}

TEST(Coverage, NamesWhatNeverRanAndCanFailTheTest) {
  struct Router : BaseBasicBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
      declarer.declare({"key"});
      declarer.declareStream("errors", {"key"});
    }
    void prepare(const Config&, TopologyContext& context) override {
      context.schedule(1h, [] {});
    }
    void execute(const Tuple& in, BasicOutputCollector& out) override { out.emit(in.getValues()); }
  };
  TopologyBuilder builder;
  builder.setSpout("in", testkit::FixedTupleSpout({"key"}, {{"a"}, {"b"}}));
  builder.setBolt("route", Router(), 2).shuffleGrouping("in");
  builder.setBolt("store", sink()).shuffleGrouping("route");
  builder.setBolt("alarm", sink()).shuffleGrouping("route", "errors");
  const testkit::Coverage coverage = testkit::explore(builder.createTopology(), {}, [](const auto&) {},
                                                      {.schedules = 60, .printsCoverage = false});
  EXPECT_EQ(coverage.distinctOrders, 4);  // Either task of "route" gets "a", and either comes first at "store".
  EXPECT_THAT(coverage.report(),
              AllOf(HasSubstr("bolt \"alarm\" got no tuple"), HasSubstr("bolt \"route\" ran no timer"),
                    HasSubstr("bolt \"route\" emitted nothing on stream \"errors\""), HasSubstr("no fault")));
  EXPECT_NO_THROW(coverage.requireReached("store"));
  EXPECT_THAT(thrown([&] { coverage.requireReached("alarm"); }), HasSubstr("got no tuple"));
  EXPECT_THAT(thrown([&] { coverage.requireReached("stoer"); }), HasSubstr("did you mean \"store\""));
  EXPECT_THAT(thrown([&] { coverage.requireAllReached(); }), HasSubstr("has not reached all"));
}

/// Emits each word's count so far. Its state has the count under the word with that prefix.
StormTopology countingUnder(const std::string& prefix, const std::string& olderPrefix) {
  struct Count : kit::StatefulCount {
    void execute(const Tuple& input) override {
      const std::string word(input.getString(0));
      const std::int64_t count = state->get(prefix + word, state->get(olderPrefix + word, 0)).asLong() + 1;
      state->put(prefix + word, count);
      out->emit({word, count});
      out->ack(input);
    }
    std::string prefix;
    std::string olderPrefix;
  };
  Count count;
  count.prefix = prefix;
  count.olderPrefix = olderPrefix;
  TopologyBuilder builder = exactlyOnceFrom({"key"});
  builder.setBolt("count", count, 2).fieldsGrouping("in", {"key"});
  return builder.createTopology();
}

TEST_F(ConsistencyOfLives, ANewVersionMustGoOnFromTheOldState) {
  const StormTopology old = countingUnder("", "");
  EXPECT_EQ(upgrade(old, countingUnder("word ", "")), "(nothing was thrown)");
  EXPECT_THAT(
      upgrade(old, countingUnder("word ", "word ")),
      AllOf(HasSubstr("differs from a plain run of the new version"), HasSubstr("the new version is started")));
  EXPECT_THAT(upgrade(summing("sum"), summing("total")),
              HasSubstr("\"sum\" has stored state, but is not in the program"));
}

}  // namespace
}  // namespace teacup::tests::lives
