#include <teacup/graph/wiring_pass.hpp>

#include <teacup/graph/validation.hpp>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEST(Builder, MisuseThrowsInvalidArgument) {
  TopologyBuilder builder = pair(numbers(1), sink());
  const auto misuse = [](const auto& action) { return thrown<std::invalid_argument>(action); };
  EXPECT_THAT(misuse([&] { builder.setBolt("spout", sink()); }), HasSubstr("already declared for spout"));
  EXPECT_THAT(misuse([&] { builder.setBolt("b", sink(), 0); }), HasSubstr("Parallelism must be positive."));
  EXPECT_THAT(misuse([&] { builder.setSpout("s", sink()); }), HasSubstr("use setBolt"));
  EXPECT_THAT(misuse([&] { builder.setBolt("k", sink()).addConfiguration("topology.kryo.register", 1); }),
              HasSubstr("kryo"));
  EXPECT_THAT(misuse([] { Fields{"a", "a"}; }), HasSubstr("duplicate field"));
}

TEST(Builder, TakesAFactoryForWhatCannotBeCopied) {
  struct Pinned : BaseBasicBolt {
    std::mutex mutex;
    void execute(const Tuple&, BasicOutputCollector&) override {}
  };
  TopologyBuilder builder = pair(numbers(3), [] { return Pinned(); });
  builder.setBolt("other", [] { return std::make_unique<Pinned>(); }).shuffleGrouping("spout");
  EXPECT_EQ(completeTopology(builder.createTopology()).acked("spout").size(), 3);
}

TEST(Builder, TasksAreNumberedOverTheSortedIds) {
  Notes<std::string> seen;
  Bolt bolt = sink();
  bolt.onPrepare = [&](Bolt& self) {
    const TopologyContext& context = *self.context;
    seen.add(text::cat(context.getThisTaskId(), "/", context.getThisTaskIndex(), " ",
                       listOf(context.getComponentTasks("spout")).toString()));
  };
  TopologyBuilder builder;
  builder.setSpout("spout", numbers(0), 9).setMaxTaskParallelism(2);
  builder.setBolt("Bolt", bolt, 2).setNumTasks(3).shuffleGrouping("spout");
  EXPECT_EQ(completeTopology(builder.createTopology()).info().numExecutors, 5);
  EXPECT_THAT(seen.items(), UnorderedElementsAre("1/0 [5, 6]", "2/1 [5, 6]", "3/2 [5, 6]"));
}

TEST(Validation, ReportsEveryMistakeAtOnceWithNearMatches) {
  TopologyBuilder builder;
  builder.setSpout("split", FeederSpout({"word"}));
  builder.setBolt("count", sink())
      .fieldsGrouping("split", {"wrod"})
      .shuffleGrouping("spilt")
      .allGrouping("split", "defualt");
  builder.setBolt("__mine", sink());
  EXPECT_THAT(
      findProblems("a/b", Config().setNumWorkers(0).put("x", Bytes()), builder.createTopology()),
      UnorderedElementsAre(
          HasSubstr(R"(bolt "count" groups by field "wrod", but stream "default" of "split" has [word])"),
          HasSubstr(R"(which does not exist; did you mean "split"?)"), HasSubstr(R"(did you mean "default"?)"),
          HasSubstr("illegal id"), HasSubstr("name \"a/b\" is illegal"),
          HasSubstr("\"topology.workers\" must be an integer from 1"), HasSubstr("\"x\" holds bytes")));
}

TEST(Validation, ARefusedSubmissionLeavesNothingBehind) {
  LocalCluster cluster;
  EXPECT_THAT(thrown<InvalidTopologyException>(
                  [&] { cluster.submitTopology("t", {}, pair(numbers(1), sink(), INT32_MAX).createTopology()); }),
              HasSubstr("past the limit of 25000"));
  EXPECT_THAT(cluster.getClusterInfo().topologies, IsEmpty());
  EXPECT_THAT(cluster.submitTopology("t", {}, pair(numbers(1), sink()).createTopology()),
              testing::MatchesRegex("t-1-[0-9]+"));
}

TEST(Dot, NamesStayText) {
  TopologyBuilder builder;
  builder.setSpout("a\"]; x [label=\"\\N&lt;", numbers(1));
  EXPECT_THAT(toDot("t", builder.createTopology()), HasSubstr(R"(label="a\"]; x [label=\"\\N&amp;lt;\n)"));
}

TEST(WiringPasses, ThoseThatComponentsAskForRunOnceEachInTheirOrder) {
  static const auto kNote = [](StormTopology& topology, const char* name) {
    topology.conf.put("passes", text::cat(topology.conf.get("passes", "").asString(), name));
  };
  static const WiringPass kEarly{1, [](StormTopology& topology) { kNote(topology, "early "); }};
  static const WiringPass kLate{
      2, [](StormTopology& topology) { kNote(topology, "late"); },
      [](const StormTopology&, const std::string& id) { return std::vector{id + " is refused"}; }};
  struct Asking : BaseRichBolt {
    ComponentTraits traits() const override { return {.passes = {&kLate, &kEarly}}; }
    void execute(const Tuple&) override {}
  };
  TopologyBuilder builder = pair(numbers(1), Asking());
  builder.setBolt("other", Asking());
  EXPECT_EQ(builder.createTopology().conf.get("passes"), Value("early late"));
  EXPECT_THAT(thrown([&] { completeTopology(builder.createTopology()); }), HasSubstr("other is refused"));
}

TEST(Errors, OneBaseCatchesMisuseAndFailure) {
  const auto messageOfCaught = [](const auto& call) -> std::string {
    try {
      call();
    } catch (const Exception& error) {
      return error.what();
    }
    return "nothing was thrown";
  };
  const auto misuse = [] { TopologyBuilder().setSpout("spout", numbers(1), 0); };
  const auto submitEmpty = [] { completeTopology(StormTopology()); };
  EXPECT_THAT(messageOfCaught(misuse), HasSubstr("Parallelism must be positive"));
  EXPECT_THAT(messageOfCaught([] { Fields({"a"}).get(3); }), HasSubstr("no field 3"));
  EXPECT_THROW(Fields({"a"}).get(3), std::out_of_range);
  EXPECT_THAT(messageOfCaught(submitEmpty), HasSubstr("has no spout"));
  EXPECT_THROW(misuse(), std::invalid_argument);
  EXPECT_THROW(submitEmpty(), std::runtime_error);
}

TEST(Builder, ANameThatIsKeptForItIsRefusedAnywhere) {
  struct Reserved : Bolt {
    using Bolt::Bolt;
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
      declarer.declareStream("$checkpoint", {"n"});
    }
  };
  TopologyBuilder builder = pair(numbers(1), sink());
  EXPECT_THROW(builder.setBolt("a", Reserved({}, {})), std::invalid_argument);
  EXPECT_THROW(builder.setBolt("b", sink()).allGrouping("bolt", "$checkpoint"), std::invalid_argument);
  EXPECT_THROW(builder.setBolt("c", sink()).allGrouping("$checkpointspout"), std::invalid_argument);
}

TEST(Builder, TheSystemStreamAndAPartialKeyWithoutFieldsAreTakenAsInStorm) {
  TopologyBuilder builder;
  builder.setSpout("spout", FixedTupleSpout({"word", "n"}, std::vector<Values>(40, {"tea", 1})));
  builder.setBolt("bolt", sink(), 9).partialKeyGrouping("spout", Fields()).allGrouping("spout", "__system");
  const TopologyInfo info = completeTopology(builder.createTopology()).info();
  EXPECT_EQ(std::ranges::count(info.tasks, 20U, &TaskInfo::executed), 2);
}

}  // namespace
}  // namespace teacup::tests
