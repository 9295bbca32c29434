#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

/// Each task emits 1 … n for batch n.
struct Triangles : BaseBatchSpout {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"batch", "n"}); }
  bool hasBatch(std::int64_t number) override { return number < 4; }
  void emitBatch(BatchId id, BatchOutputCollector& out) override {
    for (int n = 1; n <= id.number; ++n) out.emit({id, n});
  }
};

struct BatchSum : BaseBatchBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"batch", "sum"}); }
  void prepare(const Config&, TopologyContext&, BatchOutputCollector& collector, BatchId given) override {
    out = &collector, id = given;
  }
  void execute(const Tuple& input) override { sum += input.getLong(1); }
  void finishBatch() override {
    if (id.number == failsOnce && id.attempt == 0) throw FailedException();
    out->emit({id, sum});
  }
  std::int64_t failsOnce = -1, sum = 0;
  BatchOutputCollector* out = nullptr;
  BatchId id{};
};

StormTopology summing(std::int64_t failsOnce = -1) {
  BatchSum total;
  total.failsOnce = failsOnce;
  TopologyBuilder builder;
  builder.setSpout("source", Triangles(), 2);
  builder.setBolt("part", BatchSum(), 3).fieldsGrouping("source", {"n"});
  builder.setBolt("total", total).globalGrouping("part");
  return builder.createTopology();
}

std::set<Values> totalsOf(const testkit::CompletedTopology& result) {
  std::set<Values> totals;
  for (const Values& total : result.readTuples("total")) totals.insert({BatchId::of(total[0]).number, total[1]});
  return totals;
}

const std::set<Values> kTriangleTotals{{0, 0}, {1, 2}, {2, 6}, {3, 12}};

TEST(Batches, EachTaskFinishesEachBatchOnceEvenIfEmpty) {
  for (const bool realThreads : {false, true}) {
    const auto result = completeTopology(summing(), {.realThreads = realThreads});
    EXPECT_EQ(result.readTuples("part").size(), 12);
    EXPECT_EQ(totalsOf(result), kTriangleTotals);
  }
}

TEST(Batches, AFailedOneIsReplayedWithFreshInstances) {
  const auto result = completeTopology(summing(2));
  EXPECT_THAT(result.readTuples("total"), testing::Contains(Values{BatchId{2, 1}, 6}));
  EXPECT_EQ(result.readTuples("total").size(), 4);
}

TEST(Batches, NoFaultEverGivesAPartialTotal) {
  const std::vector<Fault> faults{Fault::drop("", "", 0.01, 2), Fault::duplicate("", "", 0.02, 3),
                                  Fault::killWorker("", 0.01, 2)};
  for (std::uint64_t seed = 0; seed < seedCount(100); ++seed) {
    EXPECT_EQ(totalsOf(completeTopology(summing(), {.seed = seed,
                                                    .conf = quiet().setNumWorkers(2),
                                                    .faults = faults,
                                                    .tuning = EngineTuning::drawn(seed, true)})),
              kTriangleTotals)
        << seed;
  }
}

TEST(Batches, ALostTupleIsNotMadeUpForByADoubledOne) {
  TopologyBuilder builder;
  builder.setSpout("source", Triangles());
  builder.setBolt("total", BatchSum()).globalGrouping("source");
  const std::vector<Fault> faults{Fault::drop("source", "total", 0.2, 1),
                                  Fault::duplicate("source", "total", 0.2, 1)};
  forEachSeed(100, [&](std::uint64_t seed) {
    EXPECT_THAT(totalsOf(completeTopology(builder.createTopology(), {.seed = seed, .faults = faults})),
                ElementsAre(Values{0, 0}, Values{1, 1}, Values{2, 3}, Values{3, 6}));
  });
}

TEST(Batches, ABatchBoltNeedsABatchSource) {
  EXPECT_THAT(thrown<std::invalid_argument>([] { pair(numbers(1), BatchSum()).createTopology(); }),
              HasSubstr("neither a batch spout nor a batch bolt"));
}

}  // namespace
}  // namespace teacup::tests
