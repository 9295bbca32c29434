#include <numeric>

#include "tests/support/support.hpp"
#include "tests/support/zipf.hpp"

namespace teacup::tests::hot_keys {
namespace {

/// Routes keys through one sender's hot key grouping, and counts where they go.
class Sender {
 public:
  explicit Sender(std::size_t tasks, int id = 0) : tasks_(tasks) {
    std::iota(tasks_.begin(), tasks_.end(), 1);
    grouping_ = Grouping{Grouping::Kind::HotKey, {"key"}}.instantiate({{"in"}, {"key"}, id, tasks_});
  }
  void send(const ValueList& keys) {
    loads.assign(tasks_.size(), 0);
    tasksOfKey.clear();
    for (const Value& key : keys) {
      std::vector<int> chosen;
      grouping_->chooseTasks({key}, chosen);
      ASSERT_EQ(chosen.size(), 1);
      ++loads.at(static_cast<std::size_t>(chosen[0] - 1));
      tasksOfKey[key].insert(chosen[0]);
    }
  }
  double imbalance() const {
    return std::ranges::max(loads) * static_cast<double>(loads.size()) /
           std::accumulate(loads.begin(), loads.end(), 0.0);
  }
  double copiesPerKey() const {
    double copies = 0;
    for (const auto& key : tasksOfKey) copies += static_cast<double>(key.second.size());
    return copies / static_cast<double>(tasksOfKey.size());
  }

  std::vector<double> loads;
  std::map<Value, std::set<int>> tasksOfKey;

 private:
  std::vector<int> tasks_;
  std::unique_ptr<CustomStreamGrouping> grouping_;
};

TEST(HotKeyGrouping, IsEvenUnderAnySkewWithFewCopies) {
  for (const double exponent : {1.0, 1.2, 1.5, 2.0}) {
    Sender sender(100);
    sender.send(zipfKeys(100'000, 5000, exponent));
    EXPECT_LT(sender.imbalance(), 1.05) << exponent;
    EXPECT_LT(sender.copiesPerKey(), 2) << exponent;
  }
}

TEST(HotKeyGrouping, SpreadsASingleKeyOverAnyNumberOfTasks) {
  for (const std::size_t tasks : {1, 2, 3, 7, 64}) {
    Sender sender(tasks);
    sender.send(ValueList(1000 * tasks, "hot"));
    EXPECT_LT(sender.imbalance(), 1.05) << tasks;
  }
}

TEST(HotKeyGrouping, FollowsKeysThatBecomeHotAndCoolDown) {
  const auto keysWith = [](std::size_t everyNth, const char* key) {
    ValueList keys = zipfKeys(40'000, 5000, 0);
    for (std::size_t i = 0; i < keys.size(); i += everyNth) keys[i] = key;
    return keys;
  };
  Sender sender(32);
  sender.send(keysWith(2, "morning"));
  EXPECT_GE(sender.tasksOfKey["morning"].size(), 16);
  sender.send(keysWith(2, "evening"));
  EXPECT_LT(sender.imbalance(), 1.05);
  sender.send(keysWith(1000, "morning"));
  EXPECT_LE(sender.tasksOfKey["morning"].size(), 2);
}

TEST(HotKeyGrouping, AllSendersKeepAColdKeyOnTheSameTwoTasks) {
  std::map<Value, std::set<int>> tasksOfKey;
  for (int id = 1; id <= 4; ++id) {
    Sender sender(16, id);
    sender.send(zipfKeys(20'000, 2000, 0, id));
    for (auto& [key, tasks] : sender.tasksOfKey) tasksOfKey[key].merge(tasks);
  }
  for (const auto& [key, tasks] : tasksOfKey) EXPECT_LE(tasks.size(), 2) << key;
}

TEST(HotKeyGrouping, IsEvenWithManySendersThatEachSendLittle) {
  Sender all(100);
  all.loads.resize(100);
  for (int id = 1; id <= 16; ++id) {
    Sender sender(100, id);
    sender.send(zipfKeys(12'500, 5000, 1, id));
    std::ranges::transform(all.loads, sender.loads, all.loads.begin(), std::plus());
  }
  EXPECT_LT(all.imbalance(), 1.065);
}

TEST(HotKeyGrouping, NeedsAKey) {
  TopologyBuilder builder;
  builder.setSpout("in", FixedTupleSpout({"key"}, {}));
  builder.setBolt("bolt", sink()).hotKeyGrouping("in", Fields());
  EXPECT_THAT(thrown([&] { completeTopology(builder.createTopology()); }), HasSubstr("names no field"));
}

}  // namespace
}  // namespace teacup::tests::hot_keys
