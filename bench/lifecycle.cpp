#include <teacup/testkit.hpp>
#include <teacup/text.hpp>

#include <thread>

#include "bench/support.hpp"

namespace bench {
namespace {

void addTime(const std::string& name, std::size_t runs, const std::function<void()>& run) {
  add(name, 5, [=] { return Figures{{"microseconds", medianMicroseconds(runs, run)}}; });
}

TopologyBuilder threeStages(const ComponentObject& spout, int executors) {
  TopologyBuilder builder;
  builder.setSpout("source", spout);
  builder.setBolt("relay", relayBolt(), executors).shuffleGrouping("source");
  builder.setBolt("sink", sinkBolt(), executors).shuffleGrouping("relay");
  return builder;
}

void oneTuple() {
  TopologyBuilder builder;
  builder.setSpout("source", countingSpout(1, true));
  builder.setBolt("sink", sinkBolt()).shuffleGrouping("source");
  LocalCluster cluster;
  cluster.submitTopology("one", {}, builder.createTopology());
  cluster.awaitCompletion("one");
  check(cluster.getTopologyInfo("one").countsOf("sink").executed == 1, "the tuple was lost");
  cluster.killTopology("one");
}

void simulatedTest() {
  const auto result = testkit::completeTopology(threeStages(componentObject(countingSpout(0)), 1).createTopology(),
                                                {.mockedSources = {{"source", std::vector<Values>(10, {1})}}});
  check(result.readTuples("relay").size() == 10 && result.acked("source").size() == 10, "tuples were lost");
}

Figures simulatedHour() {
  int ticks = 0;
  TopologyBuilder builder;
  builder.setSpout("source", testkit::FeederSpout({"value"}));
  builder.setBolt("ticked", basicBolt({}, [&](const Tuple&, BasicOutputCollector&) { ++ticks; }))
      .addConfiguration(keys::kTickFrequency, 1);
  const Clock::time_point start = Clock::now();
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("hour", {}, builder.createTopology());
  cluster.advanceClusterTime(1h);
  check(ticks == 3600, "ticks were lost");
  return {{"speedup", 3600 / secondsSince(start)}};
}

/// Every sender emits `each` tuples round its receivers. Memory is what is resident at completion.
Figures wide(std::size_t senders, std::size_t receivers, std::size_t each) {
  TopologyBuilder builder;
  builder.setSpout("source", countingSpout(each), static_cast<int>(senders));
  builder.setBolt("sink", sinkBolt(), static_cast<int>(receivers)).shuffleGrouping("source");
  const double before = residentMegabytes();
  const Clock::time_point start = Clock::now();
  LocalCluster cluster;
  cluster.submitTopology("wide", {}, builder.createTopology());
  cluster.awaitCompletion("wide");
  Figures figures{{"microseconds", secondsSince(start) * 1e6}, {"megabytes", residentMegabytes() - before}};
  check(cluster.getTopologyInfo("wide").countsOf("sink").executed == senders * each, "tuples were lost");
  return figures;
}

/// A whole life, in which each task executes a tuple and then moves to half as many executors.
Figures lifeOf(std::size_t tasks, std::size_t executors, bool simulated) {
  TopologyBuilder builder;
  builder.setSpout("source", countingSpout(tasks, true));
  builder.setBolt("sink", sinkBolt(), static_cast<int>(executors))
      .setNumTasks(static_cast<int>(tasks))
      .shuffleGrouping("source");
  const double seconds = timed([&] {
    LocalCluster cluster({.simulation = simulated ? std::optional(Simulation()) : std::nullopt});
    cluster.submitTopology("life", {}, builder.createTopology());
    cluster.awaitCompletion("life");
    cluster.rebalance("life", {.num_executors = {{"sink", static_cast<int>(executors + 1) / 2}}});
    check(cluster.getTopologyInfo("life").countsOf("sink").executed == tasks, "tuples were lost");
    cluster.killTopology("life");
  });
  return {{"microseconds", seconds * 1e6}};
}

void addGrowth(const std::string& mode, bool simulated) {
  for (const std::size_t tasks : {6553U, 65'530U})
    add(text::cat("growth/", mode, "/tasks", tasks), 5, [=] { return lifeOf(scaled(tasks), 2, simulated); });
  for (const std::size_t count : {2499U, 24'990U})
    add(text::cat("growth/", mode, "/executors", count), 5,
        [=] { return lifeOf(scaled(count), scaled(count), simulated); });
}

/// With a spout that has to be polled.
Figures idle() {
  LocalCluster cluster;
  cluster.submitTopology("idle", {},
                         threeStages(componentObject(LoopSpout([](SpoutOutputCollector&) {})), 2).createTopology());
  const std::chrono::milliseconds length(scaled(3000));
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(length);
  return {{"percent", static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC /
                          std::chrono::duration<double>(length).count() * 100}};
}

/// From the call, on a topology with nothing to drain, until a tuple has gone through again.
Figures pauseOf(const std::string& operation) {
  testkit::FeederSpout feeder({"value"});
  const StormTopology topology = threeStages(componentObject(feeder), 2).createTopology();
  const Config conf = Config().setNumWorkers(2);
  LocalCluster cluster;
  std::vector<double> times(scaled(200));
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (operation != "submit") {
      cluster.submitTopology("pause", conf, topology);
      cluster.waitForIdle();
    }
    const Clock::time_point start = Clock::now();
    if (operation == "rebalance") {
      cluster.rebalance("pause", {.num_workers = 3, .num_executors = {{"relay", 1}}});
    } else {
      cluster.submitTopology(
          "pause",
          Config(conf).put(keys::kHotDeploy, operation == "hot_deploy").put(keys::kUpgrade, operation == "upgrade"),
          topology);
    }
    feeder.feed({i}, i);
    cluster.waitForIdle();
    times[i] = secondsSince(start) * 1e6;
    cluster.killTopology("pause");
  }
  check(feeder.acked().size() == times.size(), "tuples were lost");
  std::sort(times.begin(), times.end());
  return {{"microseconds", times[times.size() / 2]}};
}

void addLifecycles() {
  addTime("lifecycle/two_threads", 500, [] { const std::jthread first([] {}), second([] {}); });
  addTime("lifecycle/teacup", 300, oneTuple);
  addTime("simulation/ten_tuples", 300, simulatedTest);
  add("simulation/hour", 5, simulatedHour);
  for (const std::size_t half : {1250U, 2500U, 5000U})
    add(text::cat("scale/executors", 2 * half), 1, [half] { return wide(scaled(half), scaled(half), 2); });
  for (const std::size_t edges : {1U, 30U, 300U})
    add(text::cat("scale/300x300/edges", 300 * edges), 1,
        [edges] { return wide(scaled(300), scaled(300), edges); });
  add("scale/300x300/busy", 1, [] { return wide(scaled(300), scaled(300), 30'000); });
  addGrowth("threads", false);
  addGrowth("simulated", true);
  add("idle/polling", 3, idle);
  for (const char* operation : {"submit", "rebalance", "hot_deploy", "upgrade"})
    add(text::cat("pause/", operation), 3, [operation] { return pauseOf(operation); });
}

const Suite kLifecycles(addLifecycles);

}  // namespace
}  // namespace bench
