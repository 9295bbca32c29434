#include <sys/wait.h>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

std::vector<std::string> pystorm(const std::string& component) {
  return {TEACUP_ROOT "/build/venv/bin/python", TEACUP_ROOT "/tests/data/children.py", component};
}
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
  EXPECT_THAT(script("echo '{\"pid\": 1}\nend\n{\"command\": \"dance\"}\nend'; cat >/dev/null"),
              said("command is unknown"));
  EXPECT_THAT(script("echo '['; yes 1,"), said("past the limit of 16 MiB"));
  EXPECT_THAT(failureOf(pair(numbers(1), ShellBolt({"sh", "-c", "cat >/dev/null"})),
                        quiet().put(keys::kSubprocessTimeout, 1)),
              HasSubstr("hangs"));
  EXPECT_FALSE(hasChildren());
}

}  // namespace
}  // namespace teacup::tests
