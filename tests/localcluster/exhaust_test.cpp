#include "examples/tests/gallery.hpp"
#include "examples/tests/word_count.hpp"
#include "scheduling/move.hpp"
#include "tests/localcluster/kit_components.hpp"

namespace teacup::tests::kit {
namespace {

/// By task, what it has been called with.
using Order = std::map<int, std::string>;

class OrderHook : public ITaskHook {
 public:
  OrderHook(Order& order, bool withAnswers) : order_(&order), withAnswers_(withAnswers) {}
  void prepare(const Config&, TopologyContext& context) override { task_ = context.getThisTaskId(); }
  void boltExecute(const Tuple& input, Duration) override {
    (*order_)[task_] += text::cat(input.getValues().toString(), input.getSourceTask(), " ");
  }
  void emit(const EmitInfo& info) override {
    (*order_)[task_] += text::cat(">", listOf(info.outTasks).toString(), " ");
  }
  void spoutAck(const Value& id) override {
    if (withAnswers_) (*order_)[task_] += "ack " + id.toString();
  }

 private:
  Order* order_;
  bool withAnswers_;
  int task_ = 0;
};

struct Orders {
  std::multiset<Order> seen;
  std::uint64_t schedules = 0;
  bool complete = false;

  std::set<Order> distinct() const { return {seen.begin(), seen.end()}; }
};

StormTopology watched(StormTopology topology, Order& order, bool withAnswers) {
  topology.task_hooks.emplace_back(
      [&order, withAnswers] { return std::make_unique<OrderHook>(order, withAnswers); });
  return topology;
}

Orders byReduction(const StormTopology& topology, const testkit::CompleteOptions& run, testkit::Proof& proof,
                   bool withAnswers = false) {
  Order order;
  Orders orders;
  proof = testkit::exhaust(watched(topology, order, withAnswers), run,
                           [&](const auto&) { orders.seen.insert(std::exchange(order, {})); });
  return orders;
}

/// Takes each of the alternatives at each step, and knows of no independence between tasks.
class EveryInterleaving final : public detail::Guide {
 public:
  std::size_t chooseMove(std::span<const Move> moves) override {
    std::vector<std::size_t> possible;
    for (std::size_t i = 0; i < moves.size(); ++i) {
      if (moves[i].possible && moves[i].work == 0) return i;  // Such as its start.
      if (moves[i].possible) possible.push_back(i);
    }
    return possible[choose(possible.size())];
  }
  std::size_t choose(std::size_t count) override {
    if (depth_ == path_.size()) path_.emplace_back(0, count);
    return path_[depth_++].first;
  }
  void onIdle() override {}
  bool advance() {
    for (depth_ = 0; !path_.empty() && ++path_.back().first == path_.back().second;) path_.pop_back();
    return !path_.empty();
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> path_;
  std::size_t depth_ = 0;
};

Orders byBruteForce(const StormTopology& topology, const testkit::CompleteOptions& run, std::uint64_t most,
                    bool withAnswers = false) {
  Order order;
  Orders orders;
  const StormTopology subject = watched(topology, order, withAnswers);
  const auto guide = std::make_shared<EveryInterleaving>();
  for (; !orders.complete && orders.schedules < most; ++orders.schedules) {
    LocalCluster cluster(Simulation{.tuning = {.unevenShuffles = true, .singleMoves = true}, .guide = guide});
    completeTopology(cluster, subject, run);
    if (!orders.seen.contains(order)) orders.seen.insert(order);
    order.clear();
    orders.complete = !guide->advance();
  }
  return orders;
}

/// Two or three bolts, with any edges between them. A tuple is its number of hops left.
std::pair<StormTopology, testkit::CompleteOptions> tinyTopology(Random& random) {
  TopologyBuilder builder;
  testkit::CompleteOptions run{.conf = quiet().put(keys::kAckers, 0)};
  const std::uint64_t spouts = 1 + random.below(2), bolts = 2 + random.below(2);
  for (std::uint64_t i = 0; i < spouts; ++i) {
    builder.setSpout(text::cat("s", i), FeederSpout({"hops"}));
    for (std::uint64_t n = spouts == 1 ? 1 + random.below(2) : 1; n > 0; --n)
      run.mockedSources[text::cat("s", i)].push_back({1 + random.below(2)});
  }
  for (std::uint64_t i = 0; i < bolts; ++i) {
    // What it emits depends on the order of its inputs.
    const auto hop = [skips = random.below(2) == 0, last = std::int64_t{-1}](const Tuple& in,
                                                                             BasicOutputCollector& out) mutable {
      if (in.getLong(0) > 0 && (!skips || in.getLong(0) >= last)) out.emit({in.getLong(0) - 1});
      last = in.getLong(0);
    };
    BoltDeclarer bolt = builder.setBolt(text::cat("b", i), basicBolt({"hops"}, hop), random.below(4) == 0 ? 2 : 1);
    for (std::uint64_t edge = 0; edge < 2; ++edge) {
      const bool fromSpout = (i == 0 && edge == 0) || random.below(4) == 0;
      const std::string source =
          fromSpout ? text::cat("s", random.below(spouts)) : text::cat("b", random.below(bolts));
      random.below(2) == 0 ? bolt.shuffleGrouping(source) : bolt.fieldsGrouping(source, {"hops"});
    }
  }
  return {builder.createTopology(), run};
}

TEST(Exhaust, RunsTheOrdersThatBruteForceFindsAndEachOnce) {
  std::uint64_t withChoices = 0;
  forEachSeed(25, [&](std::uint64_t seed) {
    Random random(seed);
    const auto [topology, run] = tinyTopology(random);
    const Orders all = byBruteForce(topology, run, 1500);
    if (!all.complete) return;
    testkit::Proof proof;
    EXPECT_EQ(byReduction(topology, run, proof).distinct(), all.distinct());
    EXPECT_TRUE(proof.complete) << proof.report;
    EXPECT_EQ(proof.orders, all.seen.size());
    withChoices += proof.orders > 1 ? 1 : 0;
  });
  EXPECT_GT(withChoices, 0);
}

TEST(Exhaust, ReachesEveryOrderThatSeedsReach) {
  forEachSeed(20, [&](std::uint64_t seed) {
    Random random(seed);
    auto [topology, run] = tinyTopology(random);
    run.conf = quiet();
    testkit::Proof proof;
    const std::set<Order> reduced = byReduction(topology, run, proof).distinct();
    ASSERT_TRUE(proof.complete) << proof.report;
    Order order;
    testkit::explore(watched(topology, order, false), run,
                     [&](const auto&) {
                       testkit::require(reduced.contains(std::exchange(order, {})), "it has missed this one");
                     },
                     {.schedules = 40});
  });
}

TEST(Exhaust, TriesTheOrdersOfAcksForASpoutThatMightMind) {
  const StormTopology topology = pair(FixedTupleSpout({"n"}, {{1}, {2}}), sink(), 2).createTopology();
  testkit::Proof proof;
  const Orders all = byBruteForce(topology, {}, 50'000, true);
  ASSERT_TRUE(all.complete);
  EXPECT_EQ(byReduction(topology, {}, proof, true).distinct(), all.distinct());
  EXPECT_TRUE(proof.complete);
}

TEST(Exhaust, RunsAHundredTimesFewerSchedulesThanPlainEnumeration) {
  const testkit::CompleteOptions run{.mockedSources = {{"lines", {{"a b"}, {"a"}}}}};
  testkit::Proof proof;
  byReduction(wordCount(), run, proof);
  EXPECT_EQ(proof.report, "all 6 orders pass");
  EXPECT_EQ(proof.schedules, 6);
  EXPECT_FALSE(byBruteForce(wordCount(), run, 100 * proof.schedules).complete);
}

TEST(Exhaust, CountsTheInterleavingsOfTwoSenders) {
  TopologyBuilder builder;
  for (const char* spout : {"a", "b"}) builder.setSpout(spout, FeederSpout({"n"}));
  builder.setBolt("bolt", sink()).globalGrouping("a").globalGrouping("b");
  const testkit::CompleteOptions run{.mockedSources = {{"a", {{1}, {2}, {3}}}, {"b", {{4}, {5}, {6}}}}};
  const auto any = [](const auto&) {};
  EXPECT_EQ(testkit::prove(builder.createTopology(), run, any).report, "all 20 orders pass");

  const testkit::Proof partial = testkit::exhaust(builder.createTopology(), run, any, {.schedules = 10});
  EXPECT_FALSE(partial.complete);
  EXPECT_THAT(partial.report, HasSubstr("10 orders pass, but the budget of 10 schedules has run out at about 50%"));
  EXPECT_EQ(thrown([&] { testkit::prove(builder.createTopology(), run, any, {.schedules = 10}); }), partial.report);
}

TEST(Exhaust, CoversCheckpointsAndWindows) {
  TopologyBuilder builder = pair(FeederSpout({"time"}), StatefulCount());
  builder.setBolt("window", windowed(WindowSize()).withTumblingWindow(10s).withTimestampField("key"))
      .globalGrouping("bolt");
  for (const char* guarantee : {"at-least-once", "exactly-once"}) {
    const testkit::CompleteOptions run{.mockedSources = {{"spout", {{1}, {20'001}}}},
                                       .conf = quiet().put(keys::kGuarantee, guarantee)};
    const testkit::Proof proof =
        testkit::exhaust(builder.createTopology(), run,
                         [](const auto& result) {
                           EXPECT_THAT(result.readTuples("window"), TuplesAre({{10'000, 1}, {30'000, 1}}));
                         },
                         {.schedules = 2000});
    EXPECT_TRUE(proof.complete) << proof.report;
  }
}

TEST(Exhaust, DoesNotClaimAllOrdersWhereTasksHoldEachOtherUp) {
  const auto slowly = basicBolt({"n"}, [](const Tuple& input, auto& out) {
    teacup::sleep(5ms);
    out.emit(input.getValues());
  });
  const auto proofWith = [&](int executors, const Config& conf) {
    TopologyBuilder builder;
    builder.setSpout("spout", FeederSpout({"n"}));
    builder.setBolt("slow", slowly, executors).setNumTasks(2).allGrouping("spout");
    builder.setBolt("sink", sink()).globalGrouping("slow");
    return testkit::exhaust(builder.createTopology(), {.mockedSources = {{"spout", {{1}, {2}}}}, .conf = conf},
                            [](const auto&) {});
  };
  EXPECT_EQ(proofWith(2, {}).report, "all 4 orders pass");
  EXPECT_THAT(proofWith(1, {}).report,
              HasSubstr("tasks of \"slow\" wait inside their calls and share an executor"));
  EXPECT_FALSE(proofWith(1, {}).complete);
  EXPECT_THAT(proofWith(2, quiet().put(keys::kReceiveBuffer, 1)).report, HasSubstr("a full queue"));
}

TEST(Exhaust, RefusesFaultsAndNoticesHiddenMemory) {
  const gallery::Exhibit faulty = gallery::lostAnchor(true);
  EXPECT_THAT(thrown([&] { testkit::prove(faulty.topology, faulty.run, faulty.check); }),
              HasSubstr("without faults"));
  int hidden = 0;
  const auto counts = basicBolt({"n"}, [&](const Tuple&, auto& out) { out.emit({++hidden}); });
  EXPECT_THAT(testkit::exhaust(pair(numbers(1), counts).createTopology(), {}, [](const auto&) {}).report,
              HasSubstr("not deterministic"));
}

}  // namespace
}  // namespace teacup::tests::kit
