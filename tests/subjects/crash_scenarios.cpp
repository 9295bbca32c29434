// Programs that die, or will not.
#include <boost/fiber/fiber.hpp>

#include <regex>
#include <thread>

#include "tests/subjects/scenarios.hpp"

namespace subject {
namespace {

// NOLINTNEXTLINE(misc-no-recursion)
std::int64_t recurse(std::int64_t depth) {
  std::array<volatile char, 100> frame{};
  return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

const std::map<std::string, std::function<void()>> kDeeds = {
    {"null",
     [] {
       int* volatile nowhere = nullptr;
       *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
     }},
    {"abort", std::abort},
    {"exit", [] { std::exit(7); }},
    {"exit in a child", [] { boost::fibers::fiber([] { std::exit(7); }).join(); }},
    {"recursion", [] { recurse(INT64_MAX); }},
    {"array",
     [] {
       std::array<volatile char, 100 << 20> huge;  // NOLINT(cppcoreguidelines-pro-type-member-init)
       huge[0] = 1;
     }},
    {"regex", [] { std::cout << std::regex_match(std::string(20'000, 'a'), std::regex("a*")) << '\n'; }}};

TopologyBuilder onOneTuple(const std::function<void()>& deed) {
  TopologyBuilder builder;
  builder.setSpout("source",
                   testkit::FixedTupleSpout({"word", "details"}, {{"tea\n", Value::list({1, 2.5, nullptr})}}));
  builder.setBolt("bolt", basicBolt({}, [deed](const Tuple&, auto&) { deed(); })).shuffleGrouping("source");
  return builder;
}

/// Stops a thread in its cleanup alone, which a dead worker does not get.
struct JoinsInCleanup : BaseBasicBolt {
  void prepare(const Config&, TopologyContext&) override {
    thread = std::make_shared<std::thread>([] {});
  }
  void execute(const Tuple&, BasicOutputCollector&) override {}
  void cleanup() override { thread->join(); }
  std::shared_ptr<std::thread> thread;
};

void killWorker(const Arguments&) {
  TopologyBuilder builder = onOneTuple([] {});
  builder.setBolt("threaded", JoinsInCleanup()).shuffleGrouping("source");
  LocalCluster cluster;
  cluster.submitTopology("t", {}, builder.createTopology());
  cluster.awaitCompletion("t");
  cluster.killWorker(cluster.getTopologyInfo("t").workers.at(0).id);
}

void destroyCluster(const Arguments&) {
  auto* cluster = new LocalCluster(Simulation{});
  cluster->submitTopology("t", {}, onOneTuple([cluster] { delete cluster; }).createTopology());
  cluster->awaitCompletion("t");
}

void staticCluster(const Arguments&) {
  struct SaysGoodbye : BaseBasicBolt {
    void execute(const Tuple&, BasicOutputCollector&) override { teacup::sleep(1h); }
    void cleanup() override { std::cout << "cleaned up\n"; }
  };
  TopologyBuilder builder = onOneTuple([] {});
  builder.setBolt("sleeper", SaysGoodbye()).shuffleGrouping("source");
  static LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", {}, builder.createTopology());
  cluster.waitForIdle();
}

void blockedInRead(const Arguments&) {
  TopologyBuilder builder;
  builder
      .setSpout("reader", Endless([](std::int64_t) {
                  std::cout << "reading" << std::endl;  // NOLINT(performance-avoid-endl)
                  return Value(std::cin.get());
                }))
      .addConfiguration(keys::kDedicatedThread, true);
  submit("t", builder);
}

/// Stops for a debugger, with a value of each type in view.
void breakpoint(const Arguments&) {
  const auto look = [](const Tuple& input, auto&) {
    const Value text = std::string(30, 'x');
    const Values all = {nullptr,
                        true,
                        -3,
                        0.5,
                        "é\"",
                        Bytes{171},
                        Value::list({1, text}),
                        ValueMap{{"a", 1}, {"b", ValueMap{}}, {"c", 3}},
                        Value::opaque(std::make_shared<int>())};
    std::cout << input.size() + all.size() << '\n';
    __builtin_trap();
  };
  TopologyBuilder builder = onOneTuple([] {});
  builder.setBolt("watched", basicBolt({}, look)).shuffleGrouping("source");
  submit("t", builder);
}

}  // namespace

Scenarios crashScenarios() {
  return {{"does", [](const Arguments& args) { submit("t", onOneTuple(kDeeds.at(args.at(0)))); }},
          {"kills-worker", killWorker},
          {"destroys-cluster", destroyCluster},
          {"static-cluster", staticCluster},
          {"reads", blockedInRead},
          {"breakpoint", breakpoint}};
}

}  // namespace subject
