#include <gtest/gtest.h>
#include <boost/fiber/future.hpp>
#include <teacup/testkit.hpp>

#include <thread>

#include "examples/look_up/job.hpp"

namespace look_up {

TEST(LookUpExample, KeepsTheOrderUnderEverySchedule) {
  testkit::explore(job(3).createTopology(), {}, [](const testkit::CompletedTopology& result) {
    EXPECT_THAT(result.readTuples("look up"), testkit::TuplesAre({{0, "India"}, {1, "Kenya"}, {2, "Kenya"}}));
  });
}

// The simulator's clock is virtual, so this is exact, and takes no real time.
TEST(LookUpExample, OverlapsAThousandLookUps) {
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("orders", {}, job(2500).createTopology());
  cluster.awaitCompletion("orders");
  EXPECT_EQ(cluster.readTuples("orders", "look up").size(), 2500U);
  EXPECT_EQ(cluster.now(), TimePoint(3 * 20ms));
}

/// Stands for a client library that answers on threads of its own.
class Client {
 public:
  void ask(const Value& key, std::function<void(std::string)> callback) {
    threads_.emplace_back([key, callback = std::move(callback)] { callback("number " + key.toString()); });
  }

 private:
  std::vector<std::jthread> threads_;
};

TEST(LookUpExample, WaitsForAClientWithCallbacks) {
  Client client;
  const auto askClient = [&client](const Tuple& order, BasicOutputCollector& out) {
    const Value& key = order.getValue(0);
    auto promise = std::make_shared<boost::fibers::promise<std::string>>();
    auto answer = promise->get_future();
    client.ask(key, [promise](std::string text) { promise->set_value(std::move(text)); });
    out.emit({key, answer.get()});
  };
  TopologyBuilder builder;
  builder.setSpout("orders", Orders(2));
  builder.setBolt("ask", asyncBolt({"key", "text"}, askClient)).shuffleGrouping("orders");
  const auto result = testkit::completeTopology(builder.createTopology(), {.realThreads = true});
  EXPECT_THAT(result.readTuples("ask"), testkit::TuplesAre({{0, "number 0"}, {1, "number 1"}}));
}

}  // namespace look_up
