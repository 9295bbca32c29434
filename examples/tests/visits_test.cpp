// A stateful bolt whose entries expire, and which says what becomes of its tasks' totals when their number changes.
#include <gtest/gtest.h>
#include <teacup/state/maintenance.hpp>
#include <teacup/testkit.hpp>

namespace visits {

using namespace teacup;
using namespace std::chrono_literals;

/// Counts the visits of each user who has come in the last day, and all visits that this task has had.
struct CountVisits : BaseStatefulBolt {
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void execute(const Tuple& input) override {
    const Value& user = input.getValue(0);
    state->put(user, state->get(user, 0).asLong() + 1, std::chrono::hours(24));
    state->put("total", state->get("total", 0).asLong() + 1);
    out->ack(input);
  }
  Rescaler getRescaler() const override {
    return [](const std::vector<StateEntries>& before, int tasks) {
      std::int64_t total = 0;
      for (const StateEntries& entries : before) total += entries.empty() ? 0 : entries.at("total").asLong();
      std::vector<StateEntries> after(static_cast<std::size_t>(tasks));
      after[0]["total"] = total;
      return after;
    };
  }

  OutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

TEST(Visits, KeepTheirCountsWhenTheTasksChange) {
  testkit::FeederSpout users({"user"});
  const std::shared_ptr<StateProvider> provider = memoryStateProvider();
  TopologyBuilder builder;
  builder.setSpout("users", users);
  builder.setBolt("count", CountVisits(), 2).fieldsGrouping("users", {"user"});
  builder.setStateProvider(provider);
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("visits", {}, builder.createTopology());

  for (const int user : {1, 2, 3, 4}) users.feed({user});
  cluster.advanceClusterTime(1s);
  cluster.rebalance("visits", {.num_tasks = {{"count", 5}}});
  users.feed({3});
  cluster.advanceClusterTime(1s);

  std::map<Value, std::int64_t> counts;
  forEachStateEntry(provider, "count", [&](const StateEntry& entry) { counts[entry.key] += entry.value.asLong(); });
  EXPECT_EQ(counts, (std::map<Value, std::int64_t>{{1, 1}, {2, 1}, {3, 2}, {4, 1}, {"total", 5}}));
}

}  // namespace visits
