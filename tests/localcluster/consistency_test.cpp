#include "examples/tests/gallery.hpp"
#include "tests/localcluster/kit_components.hpp"

namespace teacup::tests::kit {
namespace {

using testkit::Output;

class Consistency : public testing::Test {
 protected:
  /// The report, or "".
  std::string check(const StormTopology& topology, const testkit::CompleteOptions& run,
                    testkit::ConsistencyOptions options = {}) {
    options.schedules = static_cast<int>(std::max<std::uint64_t>(100, seedCount(400)));
    options.replayFile = folder.path("r.json");
    const auto found = testkit::findInconsistency(topology, run, options);
    return found ? found->report : "";
  }
  std::string check(const gallery::Exhibit& exhibit, const testkit::ConsistencyOptions& options) {
    return check(exhibit.topology, {.mockedSources = exhibit.run.mockedSources}, options);
  }
  /// "spout" → "count" → "sink"
  template <class Sink>
  static StormTopology counting(const Sink& sink, const char* guarantee) {
    TopologyBuilder builder;
    builder.conf().put(keys::kGuarantee, guarantee);
    builder.setSpout("spout", FeederSpout({"key"}));
    builder.setBolt("count", StatefulCount(), 2).fieldsGrouping("spout", {"key"});
    builder.setBolt("sink", sink).globalGrouping("count");
    return builder.createTopology();
  }

  const TemporaryFolder folder;
  const testkit::CompleteOptions words{.mockedSources = {{"spout", {{"a"}, {"b"}, {"a"}, {"c"}, {"a"}, {"b"}}}}};
};

TEST_F(Consistency, FindsARaceWithNoExpectedValuesAndShrinksIt) {
  EXPECT_THAT(check(gallery::countBehindShuffle(false), {}),
              AllOf(HasSubstr("what \"count\" emits, as a bag, differs from a plain run"),
                    testing::ContainsRegex("input of .in.:( ...?..){2,3}\n")));
  EXPECT_EQ(check(gallery::countBehindShuffle(true), {.underFaults = false}), "");
}

TEST_F(Consistency, EachWayToCompareAllowsWhatItShould) {
  const gallery::Exhibit shuffled = gallery::staleWrite(false), keyed = gallery::staleWrite(true);
  const Output written = Output::emittedBy("write");
  EXPECT_EQ(check(shuffled, {.outputs = {written}, .underFaults = false}), "");
  EXPECT_THAT(check(shuffled, {.outputs = {written.inOrder()}, .underFaults = false}),
              HasSubstr("the order differs"));
  const std::string byKey = check(shuffled, {.outputs = {written.lastByKey({"account"})}, .underFaults = false});
  EXPECT_THAT(byKey, testing::ContainsRegex(
                         "missing .1.: ..ann., ..\nextra .1.: ..ann., ..\ninput of .in.: ..ann., .. ..ann., ..\n"));
  EXPECT_EQ(check(keyed, {.outputs = {written.inOrder(), written.lastByKey({"account"})}, .underFaults = false}),
            "");
  // A replay repeats a tuple, and puts an old version after a new one.
  EXPECT_THAT(check(keyed, {.outputs = {written}}), HasSubstr("Without faults, every schedule agrees"));
  EXPECT_THAT(check(keyed, {.outputs = {written.lastByKey({"account"})}}), HasSubstr("Without faults"));
  EXPECT_EQ(check(keyed, {.outputs = {written.asSet()}}), "");
}

TEST_F(Consistency, FindsWhatOnlyFaultsShow) {
  for (const auto& [exhibit, component] :
       {std::pair(&gallery::lostAnchor, "store"), std::pair(&gallery::ackBeforeWrite, "write")}) {
    const testkit::ConsistencyOptions options{.outputs = {Output::emittedBy(component).asSet()}};
    EXPECT_THAT(check(exhibit(false), options), AllOf(HasSubstr("Without faults"), HasSubstr("missing (1)")));
    EXPECT_EQ(check(exhibit(true), options), "");
    EXPECT_THAT(check(exhibit(false), {}), HasSubstr("missing (1)"));
    EXPECT_EQ(check(exhibit(true), {}), "");
  }
}

TEST_F(Consistency, ItsReplayFileRepeatsTheDifference) {
  const gallery::Exhibit lost = gallery::lostAnchor(false);
  const testkit::ConsistencyOptions options{.outputs = {Output::receivedBy("store").asSet()},
                                            .replayFile = folder.path("r.json")};
  const auto found = testkit::findInconsistency(lost.topology, lost.run, options);
  ASSERT_TRUE(found);
  const auto again = testkit::findInconsistency(lost.topology, lost.run,
                                                {.outputs = options.outputs, .replayFrom = found->replayFile});
  EXPECT_EQ(again.value().trace, found->trace);
  EXPECT_EQ(again.value().message, found->message);
}

TEST_F(Consistency, OnlyExactlyOnceKeepsStateAndTransactionsRight) {
  EXPECT_THAT(check(counting(Transactions(), "at-least-once"), words, {.outputs = {Output::stateOf("count")}}),
              HasSubstr("the state of \"count\", as a bag, differs"));
  // That is all that such a job promises, so by default it is no finding.
  EXPECT_EQ(check(counting(Transactions(), "at-least-once"), words), "");
  EXPECT_EQ(check(counting(Transactions(), "exactly-once"), words), "");
  EXPECT_EQ(check(counting(Transactions(), "exactly-once"), words, {.outputs = {Output::emittedBy("count")}}), "");
}

TEST_F(Consistency, APlainSinkHasRepeatsEvenExactlyOnce) {
  const StormTopology topology = counting(basicBolt({}, [](const Tuple&, auto&) {}), "exactly-once");
  EXPECT_THAT(check(topology, words),
              AllOf(HasSubstr("what \"sink\" receives"), testing::Not(HasSubstr("the state of"))));
  EXPECT_EQ(check(topology, words,
                  {.outputs = {Output::receivedBy("sink").lastByKey({"key"}), Output::stateOf("count")}}),
            "");
}

TEST_F(Consistency, ACountThatIsNotInTheStateIsFoundOut) {
  struct Forgetful : StatefulCount {
    void execute(const Tuple& input) override { state->put("total", ++total), out->ack(input); }
    int total = 0;
  };
  TopologyBuilder builder = pair(FeederSpout({"key"}), Forgetful());
  builder.conf().put(keys::kGuarantee, "exactly-once");
  for (const std::uint64_t seed : {0, 1000, 2000}) {
    const auto found = testkit::findInconsistency(builder.createTopology(),
                                                  {.mockedSources = {{"spout", {{"a"}, {"a"}}}}, .seed = seed},
                                                  {.replayFile = folder.path("r.json")});
    EXPECT_THAT(found.value().report, HasSubstr("the state of \"bolt\""));
  }
}

TEST_F(Consistency, TheEndOfRunOnCutsNoRecoveryShort) {
  struct OnTicks : StatefulCount {
    Config getComponentConfiguration() const override { return Config().put(keys::kTickFrequency, 1); }
    void execute(const Tuple& input) override {
      input.isTick() ? static_cast<void>(out->emit({"total", state->size()})) : StatefulCount::execute(input);
    }
  };
  TopologyBuilder builder = pair(FeederSpout({"key"}), OnTicks());
  builder.conf().put(keys::kGuarantee, "exactly-once");
  testkit::CompleteOptions run = words;
  for (const Duration length : {1100ms, 3000ms}) {
    run.runOn = length;
    EXPECT_EQ(check(builder.createTopology(), run, {.outputs = {Output::emittedBy("bolt").lastByKey({"key"})}}),
              "");
  }
}

TEST_F(Consistency, ASinkIsComparedEvenIfItDeclaresAStream) {
  EXPECT_THAT(check(counting(sink(), "exactly-once"), words), HasSubstr("what \"sink\" receives"));
}

TEST_F(Consistency, LeavesTheTopologysOwnStateFileAlone) {
  testkit::CompleteOptions run = words;
  run.conf.put(keys::kStateProvider, "sqlite").put(keys::kStateProviderConfig, folder.path("state.db"));
  EXPECT_EQ(check(counting(Transactions(), "exactly-once"), run, {.underFaults = false}), "");
  EXPECT_FALSE(std::filesystem::exists(folder.path("state.db")));
}

TEST_F(Consistency, ACheckThatCouldNotFailIsRefused) {
  const StormTopology topology = counting(Transactions(), "exactly-once");
  const auto refusal = [&](const Output& output) {
    return thrown([&] { check(topology, words, {.outputs = {output}}); });
  };
  EXPECT_THAT(refusal(Output::emittedBy("cuont")), HasSubstr("did you mean \"count\""));
  EXPECT_THAT(refusal(Output::emittedBy("count", "side")), HasSubstr("it declares"));
  EXPECT_THAT(refusal(Output::emittedBy("count").lastByKey({"word"})), HasSubstr("its tuples have [key, count]"));
  EXPECT_THAT(refusal(Output::stateOf("spout")), HasSubstr("it is not stateful"));
  EXPECT_THAT(refusal(Output::receivedBy("spout")), HasSubstr("it subscribes to nothing"));
  EXPECT_THAT(thrown([&] { check(pair(numbers(0), sink()).createTopology(), {}); }),
              HasSubstr("nothing to compare"));
  EXPECT_THAT(thrown<InvalidTopologyException>([&] {
                check(topology, {.mockedSources = words.mockedSources, .faults = {Fault::crash("cuont", 1)}});
              }),
              HasSubstr("a fault names"));
  EXPECT_THAT(thrown([&] { check(gallery::forgottenAck(false), {}); }),
              HasSubstr("tuples fail even in a plain run"));
}

}  // namespace
}  // namespace teacup::tests::kit
