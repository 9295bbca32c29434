#include <sys/wait.h>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

bool hasChildren() { return ::waitpid(-1, nullptr, WNOHANG) != -1; }

TEST(ShellComponents, PystormSpoutsAndBoltsRunUnchanged) {
  for (const bool realThreads : {true, false}) {
    ShellBolt twice(pystorm("double"), {"n"});
    twice.declareStream("side", {"tasks", "fields"});
    TopologyBuilder builder = pair(ShellSpout(pystorm("three"), {"n"}), twice);
    builder.setBolt("last", sink()).shuffleGrouping("bolt");
    const auto result =
        completeTopology(builder.createTopology(), {.conf = Config().put("factor", 2), .realThreads = realThreads});
    EXPECT_THAT(result.readTuples("bolt"), TuplesAre({{0}, {2}, {24}}));
    EXPECT_EQ(result.readTuples("bolt", "side")[0], (Values{Value::list({3}), Value::list({"n"})}));
    EXPECT_THAT(result.acked("spout"), UnorderedElementsAre(0, 1, 12));
    EXPECT_EQ(result.info().tasks[1].metrics.at(0).value, 3);
    EXPECT_FALSE(hasChildren());
  }
}

TEST(ShellComponents, UntrackedTuplesAreAllThroughAtCompletion) {
  ShellBolt twice(pystorm("double"), {"n"});
  twice.declareStream("side", {"tasks", "fields"});
  const auto result = completeTopology(pair(numbers(500, false), twice, 2).createTopology(),
                                       {.conf = Config().put("factor", 1), .realThreads = true});
  EXPECT_EQ(result.readTuples("bolt").size(), 499);
}

/// The numbers below `count` go through a child, untracked.
testkit::CompletedTopology through(const std::string& child, int count, const Config& conf = {}) {
  return completeTopology(pair(numbers(count, false), ShellBolt(pystorm(child), {"n"})).createTopology(),
                          {.conf = Config(conf).setNumAckers(0), .realThreads = true});
}

TEST(ShellComponents, ASlowChildThatSaysNothingIsNotTakenToHang) {
  EXPECT_EQ(through("slow", 50, Config().put(keys::kSubprocessTimeout, 2)).info().countsOf("bolt").executed, 50);
}

TEST(ShellComponents, WhatAChildEmitsAfterItsSyncIsNotLost) {
  EXPECT_EQ(through("deferring", 30).readTuples("bolt").size(), 30);
}

TEST(ShellComponents, WhatAChildSavesUpForATickIsNotLost) {
  const TopologyBuilder builder = pair(numbers(30, false), ShellBolt(pystorm("batching"), {"n"}));
  const auto result = completeTopology(builder.createTopology(), {.conf = Config().put(keys::kTickFrequency, 1)});
  EXPECT_EQ(result.readTuples("bolt").size(), 30);
}

TEST(ShellComponents, WhatStormPutsUpWithFailsNoTopology) {
  const std::string log = logOf([] {
    const auto result = through("odd", 2);
    EXPECT_THAT(result.readTuples("bolt"), TuplesAre({{0}, {1}}));
  });
  EXPECT_THAT(log, AllOf(HasSubstr("unknown command \"dance\""), HasSubstr("sets metric \"mood\" to \"fine\""),
                         HasSubstr("standard error: all is well")));
}

TEST(ShellComponents, AChildThatMisbehavesIsNamedWithItsStandardError) {
  const auto failure = [](const std::vector<std::string>& command) {
    return failureOf(pair(numbers(1), ShellBolt(command)));
  };
  const auto script = [&](const std::string& lines) {
    return failure({"sh", "-c", "echo last words >&2; " + lines});
  };
  const auto said = [](const std::string& what) {
    return AllOf(HasSubstr("of \"bolt\""), HasSubstr(what), HasSubstr("last words"));
  };
  EXPECT_THAT(failure({"no such program; true"}), HasSubstr("cannot be started: No such file"));
  EXPECT_THAT(failure(pystorm("raise")), HasSubstr("no such luck"));
  EXPECT_THAT(script("exit 3"), said("exited with status 3"));
  EXPECT_THAT(script("echo hello; cat"), said("not the protocol: \"hello\""));
  EXPECT_THAT(script("echo '{\"pid\": 1}\nend\n{\"dance\": 1}\nend'; cat >/dev/null"), said("it has no command"));
  EXPECT_THAT(script("echo '['; yes 1,"), said("past the limit of 16 MiB"));
  EXPECT_THAT(failureOf(pair(numbers(1), ShellBolt({"sh", "-c", "cat >/dev/null"})),
                        quiet().put(keys::kSubprocessTimeout, 1)),
              HasSubstr("hangs"));
  EXPECT_THAT(failureOf(pair(ShellSpout({"sh", "-c", "echo '{\"pid\": 1}\nend'; cat >/dev/null"}, {"n"}), sink()),
                        quiet().put(keys::kSubprocessTimeout, 1)),
              HasSubstr("owes the sync for \"activate\""));
  EXPECT_FALSE(hasChildren());
}

}  // namespace
}  // namespace teacup::tests
