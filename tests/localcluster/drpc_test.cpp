#include <teacup/drpc.hpp>

#include <future>

#include "examples/starter/reach.hpp"
#include "tests/support/support.hpp"

namespace teacup::tests::remote_calls {
namespace {

using drpc::DRPCExecutionException;
using drpc::LinearDRPCTopologyBuilder;
using drpc::LocalDRPC;
using Why = DRPCExecutionException::Type;

/// Its result has a "!", but some arguments ask for trouble.
StormTopology exclaiming(const LocalDRPC& server) {
  const Bolt exclaim({"result", "return-info"}, [](const Tuple& call, OutputCollector& out) {
    const std::string args(call.getString(0));
    if (args == "throw") throw Error("asked to");
    if (args == "fail") return out.fail(call);
    if (args == "keep") return;
    if (args == "slow") teacup::sleep(5s);
    if (args != "silent") out.emit(call, {args + "!", call.getValue(1)});
    out.ack(call);
  });
  TopologyBuilder builder;
  builder.setSpout("calls", drpc::DRPCSpout("exclaim", server), 2);
  builder.setBolt("exclaim", exclaim).shuffleGrouping("calls");
  builder.setBolt("return", drpc::ReturnResults(), 2).shuffleGrouping("exclaim");
  return builder.createTopology();
}

void expectFailure(const drpc::Call& call, Why why, const std::string& words) {
  try {
    ADD_FAILURE() << "it has the result " << call.get();
  } catch (const DRPCExecutionException& error) {
    EXPECT_EQ(error.type(), why);
    EXPECT_THAT(error.what(), HasSubstr(words));
  }
}

TEACUP_IN_BOTH_MODES(Drpc);

TEST_P(Drpc, EachCallGetsItsOwnResultOrFailureAndAShutdownLetsTheTopologyComplete) {
  LocalDRPC server(cluster);
  cluster.submitTopology("t", quiet(), exclaiming(server));
  std::vector<drpc::Call> calls;
  calls.reserve(100);
  for (int n = 0; n < 100; ++n) calls.push_back(server.submit("exclaim", std::to_string(n)));
  expectFailure(server.submit("exclaim", "fail"), Why::FAILED_REQUEST, "was failed");
  for (std::size_t n = 0; n < calls.size(); ++n) EXPECT_EQ(calls[n].get(), text::cat(n, "!"));
  const drpc::Call open = server.submit("exclaim", "silent");
  server.shutdown();
  expectFailure(open, Why::SERVER_SHUTDOWN, "shut down");
  EXPECT_THAT(thrown([&] { server.execute("exclaim", "more"); }), HasSubstr("shut down"));
  cluster.awaitCompletion("t");
}

TEST_P(Drpc, ACallDoesNotWaitForATopologyThatHasFailed) {
  LocalDRPC server(cluster);
  cluster.submitTopology("t", quiet(), exclaiming(server));
  EXPECT_THAT(thrown([&] { server.execute("exclaim", "throw"); }), HasSubstr("its spout has stopped"));
}

TEST_P(Drpc, ABoltMayCallAnotherTopologyOnTheSameThread) {
  LocalDRPC server(cluster);
  const Config conf = quiet().put(keys::kThreads, 1);
  cluster.submitTopology("server", conf, exclaiming(server));
  complete(
      pair(numbers(1),
           basicBolt({}, [&](const Tuple&, BasicOutputCollector&) { notes.add(server.execute("exclaim", "hi")); })),
      conf);
  EXPECT_THAT(notes.items(), ElementsAre("hi!"));
}

TEST(DrpcTimeouts, FollowTheSimulatedClockAndSayWhy) {
  LocalCluster cluster{Simulation{.seed = 1}};
  LocalDRPC server(cluster);
  expectFailure(server.submit("exclaim", "early", 2s), Why::SERVER_TIMEOUT, "no topology serves");
  EXPECT_EQ(cluster.now(), TimePoint(2s));
  cluster.submitTopology("t", {}, exclaiming(server));
  expectFailure(server.submit("exclain", ""), Why::SERVER_TIMEOUT, "did you mean \"exclaim\"");
  expectFailure(server.submit("exclaim", "silent"), Why::SERVER_TIMEOUT, "no result came back");
  expectFailure(server.submit("exclaim", "slow", 1s), Why::SERVER_TIMEOUT, "still at work");
  EXPECT_THAT(logOf([&] {
                EXPECT_EQ(server.execute("exclaim", "next"), "next!");
                cluster.waitForIdle();
              }),
              HasSubstr("for a call that has ended"));
  expectFailure(server.submit("exclaim", "keep"), Why::FAILED_REQUEST, "has timed out");
  cluster.deactivate("t");
  expectFailure(server.submit("exclaim", "idle"), Why::SERVER_TIMEOUT, "inactive");
}

TEST(LinearDrpc, UnderFaultsACallFailsOrHasTheRightResult) {
  int results = 0, failures = 0;
  forEachSeed(100, [&](std::uint64_t seed) {
    Random random(seed);
    starter::Table sharers, followers;
    const auto name = [&](std::size_t below) { return std::to_string(random.below(below)); };
    for (int n = 0; n < 12; ++n) sharers[name(4)].push_back(name(6)), followers[name(6)].push_back(name(8));
    Simulation simulation = variedSimulation(seed);
    simulation.faults = {Fault::drop("", "", 0.005, 2), Fault::duplicate("", "", 0.01, 3),
                         Fault::crash("", 0.005, 2)};
    LocalCluster cluster(simulation);
    LocalDRPC server(cluster);
    cluster.submitTopology("t", quiet(), starter::reach(server, sharers, followers));
    std::map<std::string, drpc::Call> calls;
    for (const char* link : {"0", "1", "2", "3", "4"}) calls.emplace(link, server.submit("reach", link));
    for (const auto& [link, call] : calls) {
      std::set<std::string> reached;
      for (const std::string& sharer : sharers[link])
        reached.insert(followers[sharer].begin(), followers[sharer].end());
      try {
        EXPECT_EQ(call.get(), std::to_string(reached.size()));
        ++results;
      } catch (const DRPCExecutionException& error) {
        EXPECT_EQ(error.type(), Why::FAILED_REQUEST) << error.what();
        ++failures;
      }
    }
  });
  EXPECT_GT(results, failures);
}

TEST(LinearDrpc, ABatchWaitsForABoltThatAnswersFromAThreadOfItsOwn) {
  struct Later : BaseRichBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"id", "n"}); }
    void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
    void execute(const Tuple& input) override {
      work.push_back(std::async(std::launch::async, [this, input] {
        for (int n = 0; n < 3; ++n) out->emit(input, {input.getValue(0), input.getString(1).size()});
        out->ack(input);
      }));
    }
    OutputCollector* out = nullptr;
    std::vector<std::future<void>> work;
  };
  LocalDRPC server;
  LinearDRPCTopologyBuilder builder("thrice");
  builder.addBolt([] { return Later(); }, 2);
  builder.addBolt(starter::SumCounts(), 3);
  LocalCluster cluster;
  cluster.submitTopology("t", {}, builder.createLocalTopology(server));
  for (std::size_t n = 0; n < 50; ++n)
    EXPECT_EQ(server.execute("thrice", std::string(n, 'x')), std::to_string(3 * n));
}

TEST(LinearDrpc, RefusesALastBoltWithoutARequestAndAResult) {
  const LocalDRPC server;
  LinearDRPCTopologyBuilder builder("f");
  const auto refusal = [&] { return thrown<std::invalid_argument>([&] { builder.createLocalTopology(server); }); };
  EXPECT_THAT(refusal(), HasSubstr("needs a bolt"));
  builder.addBolt(relay());
  EXPECT_THAT(refusal(), HasSubstr("two fields"));
}

}  // namespace
}  // namespace teacup::tests::remote_calls
