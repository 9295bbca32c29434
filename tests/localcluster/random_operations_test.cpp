#include "tests/localcluster/every_kind.hpp"
#include "tests/support/address_limit.hpp"

namespace teacup::tests {
namespace {

/// The state machine of docs/cluster.md, without the kill and the failure.
bool mayFollow(TopologyStatus before, TopologyStatus after) {
  const auto rests = [](TopologyStatus status) {
    return status == TopologyStatus::Active || status == TopologyStatus::Inactive;
  };
  const auto passes = [](TopologyStatus status) {
    return status == TopologyStatus::Rebalancing || status == TopologyStatus::Upgrading;
  };
  return (rests(before) && (rests(after) || passes(after))) || (passes(before) && rests(after));
}

/// How roughly a run is treated.
enum class Handling {
  /// Every operation has time to drain, so nothing may be lost or repeated.
  Gentle,
  /// Workers die, operations get no time to drain, and cleanups hang.
  Rough,
};

class RandomOperations {
 public:
  RandomOperations(std::uint64_t seed, bool simulated, Handling handling)
      : random_(seed),
        rough_(handling == Handling::Rough),
        withChild_(!simulated && seed % 8 == 1),
        cluster_({.simulation = simulated ? std::optional(variedSimulation(seed)) : std::nullopt,
                  .supervisors = 2,
                  .slotsPerSupervisor = 2}) {
    TopologyBuilder builder = every_kind::build(
        record_, {.pause = simulated ? 1ms : 50us, .cleanupsHang = rough_ && simulated, .withChild = withChild_});
    Config& conf = builder.conf();
    conf.put(keys::kLogLevel, "off").setNumWorkers(upTo(3)).setMessageTimeoutSecs(rough_ ? 1 : 30);
    if (random_.below(4) != 0) conf.put(keys::kReceiveBuffer, upTo(4)).put(keys::kEmitCap, upTo(3));
    if (rough_) conf.put(keys::kShutdownGrace, random_.below(2));
    if (!simulated) conf.put(keys::kThreads, upTo(4));
    topology_ = builder.createTopology();
    topology_.bolts.at("count").common.json_conf.put(keys::kStackSize, AddressLimit::kHugeStackKib);
  }

  void run() {
    cluster_.submitTopology("t", {}, topology_);
    for (int left = 12; left > 0; --left) {
      if (cluster_.isSimulated()) {
        cluster_.advanceClusterTime(std::chrono::milliseconds(random_.below(3)));
        for (int steps = upTo(60); steps > 0; --steps) cluster_.step();
      }
      operate(random_.below(rough_ ? 12 : 9));
      ASSERT_EQ(cluster_.getTopologyInfo("t").status, upgrading_ ? TopologyStatus::Upgrading
                                                      : active_  ? TopologyStatus::Active
                                                                 : TopologyStatus::Inactive);
    }
    cluster_.addSupervisor();
    cluster_.activate("t");
    cluster_.awaitCompletion("t");
    const std::vector<TopologyStatus> history = cluster_.getTopologyInfo("t").statusHistory;
    EXPECT_EQ(std::ranges::adjacent_find(history, std::not_fn(mayFollow)), history.end());
    cluster_.shutdown();
    EXPECT_EQ(cluster_.failureCount(), 0);
    checkRecord();
  }

 private:
  int upTo(std::size_t most) { return 1 + static_cast<int>(random_.below(most)); }
  std::optional<int> waitSeconds() { return rough_ && random_.below(2) == 0 ? std::optional(0) : std::nullopt; }
  static void expectRefusalIf(bool refused, const std::function<void()>& operation) {
    const std::string refusal = thrown(operation);
    EXPECT_EQ(refusal != "(nothing was thrown)", refused) << refusal;
  }

  void rebalance(int counters) {
    cluster_.rebalance(
        "t", {.wait_secs = waitSeconds(),
              .num_workers = upTo(5),
              .num_executors = {{"split", upTo(3)}, {"count", counters}, {"store", upTo(2)}, {"look-up", upTo(2)}},
              .restart_tasks = random_.below(2) == 0});
  }

  void rebalanceWithoutMemory() {
    const AddressLimit limit;
    const TopologyInfo before = cluster_.getTopologyInfo("t");
    const std::string refusal = thrown([&] { rebalance(4); });
    if (refusal == "(nothing was thrown)") return;  // It has kept enough executors from an earlier rebalance.
    EXPECT_THAT(refusal, HasSubstr(upgrading_ ? "during its upgrade" : "the system refuses"));
    const TopologyInfo after = cluster_.getTopologyInfo("t");
    EXPECT_EQ(after.statusHistory, before.statusHistory);
    EXPECT_EQ(after.numExecutors, before.numExecutors);
  }

  void operate(std::size_t choice) {
    switch (choice) {
      case 0: return (active_ = !active_) ? cluster_.activate("t") : cluster_.deactivate("t");
      case 1: return static_cast<void>(cluster_.addSupervisor(1));
      case 2:
      case 3: return expectRefusalIf(upgrading_, [&] { rebalance(upTo(4)); });
      case 4:
        active_ |= !upgrading_;
        return expectRefusalIf(
            upgrading_, [&] { cluster_.submitTopology("t", Config().put(keys::kHotDeploy, true), topology_); });
      case 5:
        upgrading_ = true;
        return static_cast<void>(cluster_.submitTopology(
            "t", Config().put(keys::kUpgrade, true).put(keys::kUpgradeWorkerCount, upTo(2)), topology_));
      case 6: return expectRefusalIf(!std::exchange(upgrading_, false), [&] { cluster_.completeUpgrade("t"); });
      case 7: return expectRefusalIf(!std::exchange(upgrading_, false), [&] { cluster_.rollbackUpgrade("t"); });
      case 8: return rebalanceWithoutMemory();
      case 9:
        cluster_.killTopology("t", {.wait_secs = waitSeconds()});
        active_ = true;
        upgrading_ = false;
        return static_cast<void>(cluster_.submitTopology("t", {}, topology_));
      default:
        if (const std::vector<WorkerInfo> workers = cluster_.getTopologyInfo("t").workers; !workers.empty()) {
          const WorkerInfo& victim = workers[random_.below(workers.size())];
          choice == 10 ? cluster_.killWorker(victim.id) : cluster_.killSupervisor(victim.supervisor);
        }
    }
  }

  /// Each of `count` numbers, which go up from 0 in steps of `step`, has come: once, unless it was handled roughly.
  void expectAll(const std::string& component, int count, int step = 1) {
    SCOPED_TRACE(component);
    std::map<Value, int> expected, seen = record_.seen[component];
    for (int i = 0; i < count; ++i) expected[i * step] = 1;
    for (auto& entry : seen) entry.second = rough_ ? 1 : entry.second;
    EXPECT_EQ(seen, expected);
  }

  void checkRecord() {
    using every_kind::kLines, every_kind::kWordsInALine;
    for (const int task : {0, 1})
      record_.state->load({"store", task}, [&](const Value& word, const Value& count) {
        record_.seen["store"][word] = static_cast<int>(count.asLong());
      });
    EXPECT_EQ(record_.acked.size(), kLines);
    for (const char* component : {"count", "store"}) expectAll(component, kLines * kWordsInALine);
    expectAll("window", kLines);
    expectAll("look-up", kLines, -1);
    expectAll("child", withChild_ ? kLines : 0);
    EXPECT_EQ(record_.batchTotals, (std::set<Values>{{0, 0}, {1, 1}, {2, 3}, {3, 6}}));
    EXPECT_TRUE(rough_ ? record_.cleanups <= record_.prepares : record_.cleanups == record_.prepares);
  }

  Random random_;
  bool rough_, withChild_;
  bool active_ = true, upgrading_ = false;
  every_kind::Record record_;
  StormTopology topology_;
  LocalCluster cluster_;
};

void operateAtRandom(std::uint64_t seeds, bool simulated, Handling handling) {
  forEachSeed(seeds, [&](std::uint64_t seed) { RandomOperations(seed, simulated, handling).run(); });
}

TEST(RandomOperationsInSimulation, RoughOnesEndAndLoseNothing) { operateAtRandom(200, true, Handling::Rough); }
TEST(RandomOperationsInSimulation, GentleOnesRepeatNothingEither) { operateAtRandom(200, true, Handling::Gentle); }
TEST(RandomOperationsOnThreads, RoughOnesEndAndLoseNothing) { operateAtRandom(10, false, Handling::Rough); }
TEST(RandomOperationsOnThreads, GentleOnesRepeatNothingEither) { operateAtRandom(40, false, Handling::Gentle); }

}  // namespace
}  // namespace teacup::tests
