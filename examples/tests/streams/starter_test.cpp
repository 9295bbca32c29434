#include <gtest/gtest.h>
#include <teacup/testkit.hpp>

#include "examples/starter/join.hpp"
#include "examples/starter/reach.hpp"
#include "examples/starter/rolling_top_words.hpp"
#include "examples/starter/sessions.hpp"
#include "examples/starter/stateful_word_count.hpp"

namespace starter {
namespace {

using testkit::FeederSpout;
using testkit::TuplesAre;
using testkit::UnorderedTuplesAre;

TEST(Starter, RollingTopWordsForgetsWhatIsNineSecondsOld) {
  FeederSpout words({"word"});
  LocalCluster cluster{Simulation{.seed = 1}};
  cluster.submitTopology("top", {}, rollingTopWords(words));
  for (const char* word : {"tea", "cup", "tea", "pot", "urn", "tea"}) words.feed({word});
  cluster.advanceClusterTime(4s);
  for (const char* word : {"urn", "mug", "urn"}) words.feed({word});
  cluster.advanceClusterTime(20s);

  const Value both = Value::of(Ranking{{"tea", 3}, {"urn", 3}, {"cup", 1}});
  EXPECT_THAT(cluster.readTuples("top", "rankings"),
              TuplesAre({{-6000, 3000, false, Value::of(Ranking{{"tea", 3}, {"cup", 1}, {"pot", 1}})},
                         {-3000, 6000, false, both},
                         {0, 9000, false, both},
                         {3000, 12'000, false, Value::of(Ranking{{"urn", 2}, {"mug", 1}})}}));
}

TEST(Starter, AnOrderIsJoinedWithThePaymentsOfItsMinute) {
  const StormTopology topology =
      paidOrders(FeederSpout({"id", "item", "time"}), FeederSpout({"order", "cents", "time"}));
  const testkit::CompleteOptions run{.mockedSources = {{"orders", {{1, "tea", 1000}, {2, "cake", 59'000}}},
                                                       {"payments", {{1, 350, 60'000}, {2, 400, 60'001}}}}};
  EXPECT_THAT(testkit::completeTopology(topology, run).readTuples("paid"),
              UnorderedTuplesAre({{1, Value::list({"tea", 350})}, {2, Value::list({"cake", nullptr})}}));
}

TEST(Starter, VisitsAreTheSameWhateverGoesWrong) {
  const StormTopology topology = visits(FeederSpout({"user", "time"}));
  const testkit::CompleteOptions run{
      .mockedSources = {{"clicks",
                         {{"ada", 0}, {"bob", 5}, {"ada", 1'810'000}, {"ada", 1'800'000}, {"bob", 1'800'006}}}},
      .conf = {{"teacup.guarantee", "exactly-once"}}};
  EXPECT_THAT(testkit::completeTopology(topology, run).readTuples("visits"),
              UnorderedTuplesAre({{"ada", 0, 1'810'000, 3}, {"bob", 5, 0, 1}, {"bob", 1'800'006, 0, 1}}));
  testkit::checkConsistency(topology, run, {.schedules = 60});
}

TEST(Starter, WordCountsOutliveTheirWorkerAndCanBeAskedFor) {
  FeederSpout lines({"line"}), queries({"word"});
  LocalCluster cluster{Simulation{.seed = 1}};
  cluster.submitTopology("count", {}, statefulWordCount(lines, queries));
  lines.feed({"tea for two tea"});
  cluster.advanceClusterTime(5s);
  cluster.killWorker(cluster.getTopologyInfo("count").workers[0].id);
  cluster.advanceClusterTime(5s);
  lines.feed({"tea"});
  cluster.advanceClusterTime(5s);
  for (const char* word : {"tea", "two", "coffee"}) queries.feed({word});
  cluster.waitForIdle();
  EXPECT_THAT(cluster.readTuples("count", "answers"),
              UnorderedTuplesAre({{"tea", 3}, {"two", 1}, {"coffee", nullptr}}));
}

TEST(Starter, ReachCountsEachFollowerOnce) {
  const Table sharers{{"a", {"ada", "bob"}}, {"b", {"bob", "nobody"}}},
      followers{{"ada", {"cy", "di"}}, {"bob", {"di", "ed"}}};
  testkit::explore(
      [&](testkit::Trial& trial) {
        drpc::LocalDRPC server(trial.cluster());
        trial.cluster().submitTopology("reach", {}, reach(server, sharers, followers));
        const drpc::Call a = server.submit("reach", "a"), b = server.submit("reach", "b");
        EXPECT_EQ(server.execute("reach", "unknown"), "0");
        EXPECT_EQ(a.get(), "3");
        EXPECT_EQ(b.get(), "2");
      },
      {.schedules = 50});
}

}  // namespace
}  // namespace starter
