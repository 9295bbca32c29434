#include <deque>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

/// A source that outlives its spout, as a queue or a log would.
struct DurableSource {
  static constexpr int kLines = 60;
  std::mutex mutex;
  std::set<std::int64_t> acked;
  std::map<Value, int> counted;
};

class DurableSpout : public BaseRichSpout {
 public:
  DurableSpout(DurableSource& source, Duration pause) : source_(&source), pause_(pause) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"line"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override {
    out_ = &out;
    const std::scoped_lock lock(source_->mutex);
    for (std::int64_t line = 0; line < DurableSource::kLines; ++line) {
      if (!source_->acked.contains(line)) due_.push_back(line);
    }
  }
  void nextTuple() override {
    if (due_.empty()) return out_->finish();
    out_->emit({due_.front()}, due_.front());
    due_.pop_front();
    teacup::sleep(pause_);
  }
  void ack(const Value& id) override {
    const std::scoped_lock lock(source_->mutex);
    source_->acked.insert(id.asLong());
  }
  void fail(const Value& id) override { due_.push_back(id.asLong()); }

 private:
  DurableSource* source_;
  Duration pause_;
  SpoutOutputCollector* out_ = nullptr;
  std::deque<std::int64_t> due_;
};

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

class RandomOperations {
 public:
  RandomOperations(std::uint64_t seed, bool simulated, bool withDeaths)
      : random_(seed),
        withDeaths_(withDeaths),
        cluster_({.simulation = simulated ? std::optional(variedSimulation(seed)) : std::nullopt,
                  .supervisors = 2,
                  .slotsPerSupervisor = 2}) {
    TopologyBuilder builder;
    builder.setSpout("lines", DurableSpout(source_, simulated ? 1ms : 50us));
    builder
        .setBolt("split",
                 basicBolt({"word"},
                           [](const Tuple& line, auto& out) {
                             for (const char* part : {"a", "b"}) out.emit({text::cat(part, line.getLong(0))});
                           }),
                 2)
        .setNumTasks(3)
        .localOrShuffleGrouping("lines");
    builder
        .setBolt("count",
                 basicBolt({},
                           [this](const Tuple& word, auto&) {
                             const std::scoped_lock lock(source_.mutex);
                             ++source_.counted[word.getValue(0)];
                           }),
                 2)
        .setNumTasks(4)
        .fieldsGrouping("split", {"word"});
    builder.conf() = tinyQueues().setNumWorkers(upTo(3)).setMessageTimeoutSecs(withDeaths && !simulated ? 1 : 30);
    topology_ = builder.createTopology();
  }

  void run() {
    cluster_.submitTopology("t", {}, topology_);
    for (int left = 12; left > 0; --left) {
      if (cluster_.isSimulated()) {
        cluster_.advanceClusterTime(std::chrono::milliseconds(random_.below(3)));
        for (int steps = upTo(30); steps > 0; --steps) cluster_.step();
      }
      operate(random_.below(withDeaths_ ? 10 : 8));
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
    EXPECT_EQ(source_.acked.size(), DurableSource::kLines);
    EXPECT_EQ(source_.counted.size(), 2 * DurableSource::kLines);
    EXPECT_THAT(source_.counted,
                testing::Each(testing::Pair(testing::_, testing::Le(withDeaths_ ? INT32_MAX : 1))));
  }

 private:
  int upTo(std::size_t most) { return 1 + static_cast<int>(random_.below(most)); }
  void expectRefusalIf(bool refused, const std::function<void()>& operation) {
    EXPECT_EQ(thrown(operation) != "(nothing was thrown)", refused);
  }

  void operate(std::size_t choice) {
    switch (choice) {
      case 0: return (active_ = !active_) ? cluster_.activate("t") : cluster_.deactivate("t");
      case 1: return static_cast<void>(cluster_.addSupervisor(1));
      case 2:
      case 3:
        return expectRefusalIf(upgrading_, [&] {
          cluster_.rebalance("t", {.num_workers = upTo(5),
                                   .num_executors = {{"split", upTo(3)}, {"count", upTo(4)}},
                                   .restart_tasks = choice == 3});
        });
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
      default:
        if (const std::vector<WorkerInfo> workers = cluster_.getTopologyInfo("t").workers; !workers.empty()) {
          const WorkerInfo& victim = workers[random_.below(workers.size())];
          choice == 8 ? cluster_.killWorker(victim.id) : cluster_.killSupervisor(victim.supervisor);
        }
    }
  }

  Random random_;
  bool withDeaths_;
  bool active_ = true, upgrading_ = false;
  DurableSource source_;
  StormTopology topology_;
  LocalCluster cluster_;
};

void runSeeds(std::uint64_t count, bool simulated, bool withDeaths) {
  for (std::uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomOperations(seed, simulated, withDeaths).run();
  }
}

TEST(RandomOperationsInSimulation, WithDeathsEveryMessageIsAckedInTheEnd) { runSeeds(seedCount(300), true, true); }
TEST(RandomOperationsInSimulation, WithoutDeathsNothingIsLostOrRepeated) { runSeeds(seedCount(200), true, false); }
TEST(RandomOperationsOnThreads, WithDeathsEveryMessageIsAckedInTheEnd) { runSeeds(8, false, true); }
TEST(RandomOperationsOnThreads, WithoutDeathsNothingIsLostOrRepeated) { runSeeds(seedCount(100), false, false); }

}  // namespace
}  // namespace teacup::tests
