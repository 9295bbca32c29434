// Runs and columns against a plain model, which takes one tuple at a time.
#include <teacup/values/java_hash.hpp>

#include "tests/support/support.hpp"

namespace teacup::tests::runs {
namespace {

/// Each tuple is (id, key, load), and is a function of its id. A tuple of the spout has an id below kRoots, and
/// stems from the root `id % kRoots`.
constexpr std::int64_t kRoots = 1000;

Values tupleWithId(std::int64_t id, bool hasLargeValues) {
  Random random(static_cast<std::uint64_t>(id));
  const auto text = [&](std::size_t most) { return std::string(random.below(most), "abc"[random.below(3)]); };
  const Value keys[] = {text(4), text(24), "é" + text(4), static_cast<std::int64_t>(random.below(9)), Value()};
  const Value large[] = {text(200), text(9000), Value::list({id})};
  const bool isLarge = hasLargeValues && random.below(4) == 0;
  return {id, keys[random.below(5)], isLarge ? large[random.below(3)] : Value(text(8))};
}

std::vector<std::int64_t> childrenOf(std::int64_t id) {
  const std::size_t count = id == 3 ? 700 : Random(static_cast<std::uint64_t>(id) + 1).below(4);
  std::vector<std::int64_t> children;
  children.reserve(count);
  for (std::size_t child = 1; child <= count; ++child) children.push_back(id + kRoots * static_cast<int>(child));
  return children;
}

struct Pipeline {
  explicit Pipeline(std::uint64_t seed) {
    Random random(seed);
    const auto coin = [&] { return random.below(2) == 0; };
    roots = 1 + static_cast<std::int64_t>(random.below(150));
    isTracked = coin();
    hasLargeValues = coin();
    middleReadsColumns = coin();
    lastReadsColumns = coin();
    middleTasks = 1 + static_cast<int>(random.below(3));
    lastTasks = 1 + static_cast<int>(random.below(5));
    using Kind = Grouping::Kind;
    const Kind kinds[] = {Kind::Fields, Kind::Fields, Kind::Shuffle, Kind::Global, Kind::All, Kind::PartialKey};
    kind = kinds[random.below(std::size(kinds))];
    failedRoot = coin() ? static_cast<std::int64_t>(random.below(150)) : -1;
  }

  void emitAsRun(const std::vector<std::int64_t>& ids, auto& out) const {
    std::array<ValueList, 3> columns;
    for (const std::int64_t id : ids) {
      const Values values = tupleWithId(id, hasLargeValues);
      for (std::size_t field = 0; field < columns.size(); ++field) columns[field].push_back(values[field]);
    }
    out.emitRun({columns[0], columns[1], columns[2]});
  }

  std::int64_t roots;
  bool isTracked;
  bool hasLargeValues;
  bool middleReadsColumns;
  bool lastReadsColumns;
  int middleTasks;
  int lastTasks;
  Grouping::Kind kind;
  /// The last bolt fails every tuple of this root.
  std::int64_t failedRoot;
};

/// What the tasks have seen.
struct Seen {
  struct Arrival {
    int taskIndex;
    int sender;
    Values values;
    bool operator==(const Arrival&) const = default;
  };
  struct Answer {
    bool isAck;
    /// So many of the root's tuples had reached the last bolt by then.
    std::size_t arrived;
    bool operator==(const Answer&) const = default;
  };

  std::mutex mutex;
  std::vector<Arrival> arrivals;
  std::map<int, std::vector<std::int64_t>> sentByTask;
  std::map<std::int64_t, std::size_t> arrivedByRoot;
  std::multimap<std::int64_t, Answer> answers;
  std::size_t longestRun = 0;
};

const Fields kFields{"id", "key", "load"};

struct RootSpout : BaseRichSpout {
  RootSpout(const Pipeline& given, Seen& log) : pipeline(given), seen(&log) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(kFields); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
  void nextTuple() override {
    if (next == pipeline.roots) {
      out->finish();
    } else if (pipeline.isTracked) {
      out->emit(tupleWithId(next, pipeline.hasLargeValues), next);
      ++next;
    } else {
      std::vector<std::int64_t> ids(static_cast<std::size_t>(std::min(1 + next, pipeline.roots - next)));
      std::iota(ids.begin(), ids.end(), next);
      next += std::ssize(ids);
      pipeline.emitAsRun(ids, *out);
    }
  }
  void ack(const Value& id) override { note(id.asLong(), true); }
  void fail(const Value& id) override { note(id.asLong(), false); }
  void note(std::int64_t root, bool isAck) const {
    const std::scoped_lock lock(seen->mutex);
    seen->answers.insert({root, {isAck, seen->arrivedByRoot[root]}});
  }

  Pipeline pipeline;
  Seen* seen;
  SpoutOutputCollector* out = nullptr;
  std::int64_t next = 0;
};

/// It is given the task's context, the sender and the rows.
using TakeRows = std::function<void(TopologyContext&, int, const std::vector<Values>&, BasicOutputCollector&)>;

template <class Base>
struct RowTaker : Base {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(kFields); }
  void prepare(const Config&, TopologyContext& given) override { context = &given; }
  TakeRows take;
  TopologyContext* context = nullptr;
};
struct TupleTaker : RowTaker<BaseBasicBolt> {
  void execute(const Tuple& input, BasicOutputCollector& out) override {
    take(*context, input.getSourceTask(), {input.getValues()}, out);
  }
};
struct ColumnTaker : RowTaker<BaseColumnBolt> {
  void execute(const ColumnRun& input, BasicOutputCollector& out) override {
    std::vector<Values> rows(input.size());
    for (const std::string& field : kFields) {
      const std::span<const Value> column = input.getColumnByField(field);
      for (std::size_t row = 0; row < rows.size(); ++row) rows[row].push_back(column[row]);
    }
    take(*context, input.getSourceTask(), rows, out);
  }
};
ComponentObject takerOf(bool readsColumns, const TakeRows& take) {
  TupleTaker tuples;
  ColumnTaker columns;
  tuples.take = take;
  columns.take = take;
  return readsColumns ? componentObject(columns) : componentObject(tuples);
}

TopologyBuilder builderOf(const Pipeline& pipeline, Seen& seen) {
  const auto multiply = [&](TopologyContext& task, int, const std::vector<Values>& rows,
                            BasicOutputCollector& out) {
    std::vector<std::int64_t> ids;
    for (const Values& row : rows) std::ranges::copy(childrenOf(row[0].asLong()), std::back_inserter(ids));
    {
      const std::scoped_lock lock(seen.mutex);
      std::ranges::copy(ids, std::back_inserter(seen.sentByTask[task.getThisTaskId()]));
    }
    pipeline.emitAsRun(ids, out);
  };
  const auto keep = [&](TopologyContext& task, int sender, const std::vector<Values>& rows, BasicOutputCollector&) {
    const std::scoped_lock lock(seen.mutex);
    bool fails = false;
    seen.longestRun = std::max(seen.longestRun, rows.size());
    for (const Values& row : rows) {
      seen.arrivals.push_back({task.getThisTaskIndex(), sender, row});
      ++seen.arrivedByRoot[row[0].asLong() % kRoots];
      fails |= row[0].asLong() % kRoots == pipeline.failedRoot;
    }
    if (fails) throw FailedException();
  };
  const bool isKeyed = pipeline.kind == Grouping::Kind::Fields || pipeline.kind == Grouping::Kind::PartialKey;
  TopologyBuilder builder;
  builder.setSpout("roots", RootSpout(pipeline, seen));
  builder.setBolt("middle", takerOf(pipeline.middleReadsColumns, multiply), pipeline.middleTasks)
      .shuffleGrouping("roots");
  builder.setBolt("last", takerOf(pipeline.lastReadsColumns, keep), pipeline.lastTasks)
      .grouping({"middle"}, {pipeline.kind, isKeyed ? Fields{"key"} : Fields()});
  return builder;
}

std::size_t copiesOf(const Pipeline& pipeline) {
  return pipeline.kind == Grouping::Kind::All ? static_cast<std::size_t>(pipeline.lastTasks) : 1;
}

void expectArrivals(const Pipeline& pipeline, const Seen& seen) {
  std::multiset<std::int64_t> expected;
  for (std::int64_t root = 0; root < pipeline.roots; ++root) {
    for (std::size_t copy = 0; copy < copiesOf(pipeline); ++copy) {
      for (const std::int64_t child : childrenOf(root)) expected.insert(child);
    }
  }
  std::multiset<std::int64_t> arrived;
  std::map<std::pair<int, int>, std::ptrdiff_t> placesInSent;
  for (const auto& [taskIndex, sender, values] : seen.arrivals) {
    const std::int64_t id = values[0].asLong();
    arrived.insert(id);
    ASSERT_TRUE(values == tupleWithId(id, pipeline.hasLargeValues)) << "tuple " << id << " has changed";
    const std::vector<std::int64_t>& sent = seen.sentByTask.at(sender);
    std::ptrdiff_t& place = placesInSent[{sender, taskIndex}];
    place = std::find(sent.begin() + place, sent.end(), id) - sent.begin();
    ASSERT_LT(place, std::ssize(sent)) << "tuple " << id << " is out of order";
    if (pipeline.kind != Grouping::Kind::Fields) continue;
    const int remainder = javaHashCode(ValuesView{values[1]}) % pipeline.lastTasks;
    ASSERT_EQ(taskIndex, (remainder + pipeline.lastTasks) % pipeline.lastTasks) << values[1];
  }
  EXPECT_TRUE(arrived == expected) << arrived.size() << " tuples arrived, of " << expected.size();
}

void expectFates(const Pipeline& pipeline, const Seen& seen) {
  ASSERT_EQ(std::ssize(seen.answers), pipeline.isTracked ? pipeline.roots : 0);
  for (const auto& [root, answer] : seen.answers) {
    const std::size_t tuples = childrenOf(root).size() * copiesOf(pipeline);
    const bool hasFailedTuple = root == pipeline.failedRoot && tuples != 0;
    EXPECT_EQ(seen.answers.count(root), 1);
    EXPECT_EQ(answer.isAck, !hasFailedTuple) << root;
    EXPECT_TRUE(!answer.isAck || answer.arrived == tuples) << root << " was acked early";
  }
}

std::unique_ptr<Seen> runAndJudge(const Pipeline& pipeline, const ClusterOptions& options, Config conf) {
  auto seen = std::make_unique<Seen>();
  TopologyBuilder builder = builderOf(pipeline, *seen);
  LocalCluster cluster(options);
  cluster.submitTopology("t", conf.put(keys::kEnableTimeouts, false), builder.createTopology());
  EXPECT_TRUE(cluster.awaitCompletion("t", 2min)) << cluster.explain("t");
  const TopologyInfo info = cluster.getTopologyInfo("t");
  cluster.shutdown();
  expectArrivals(pipeline, *seen);
  expectFates(pipeline, *seen);
  const auto last = info.countsOf("last");
  EXPECT_EQ(info.countsOf("middle").emitted * copiesOf(pipeline), seen->arrivals.size());
  EXPECT_EQ(last.executed, seen->arrivals.size());
  EXPECT_EQ(last.acked + last.failed, seen->arrivals.size());
  return seen;
}

TEST(Columns, MatchTheModelWhenSimulatedAndObservationChangesNothing) {
  std::size_t longestRun = 0;
  forEachSeed(60, [&](std::uint64_t seed) {
    const Pipeline pipeline(seed);
    Simulation simulation = variedSimulation(seed);
    if (seed % 7 == 6) simulation.faults = {Fault::delay("", "", 2ms, 0.05)};
    const auto plain = runAndJudge(pipeline, {.simulation = simulation}, quiet().put(keys::kExplain, false));
    const auto observed = runAndJudge(pipeline, {.simulation = simulation}, quiet().put(keys::kExplain, true));
    EXPECT_TRUE(plain->arrivals == observed->arrivals && plain->answers == observed->answers);
    longestRun = std::max(longestRun, plain->longestRun);
  });
  if (seedCount(60) >= 60) {
    EXPECT_GT(longestRun, 1);
  }
}

TEST(Columns, MatchTheModelOnUpTo64Threads) {
  forEachSeed(60, [](std::uint64_t seed) {
    const int threads[] = {64, 8, 1, 2, 32, 16};
    Pipeline pipeline(seed + 1000);
    if (threads[seed % 6] >= 8) {
      pipeline.middleTasks = threads[seed % 6];
      if (pipeline.kind != Grouping::Kind::All) pipeline.lastTasks = threads[seed % 6];
    }
    Config conf = seed % 4 == 0 ? tinyQueues() : quiet();
    runAndJudge(pipeline, {}, conf.put(keys::kThreads, threads[seed % 6]).put(keys::kExplain, seed % 5 == 0));
  });
}

TEST(Columns, AHookSeesEachTupleOfARun) {
  struct Counts : ITaskHook {
    explicit Counts(std::multiset<std::int64_t>& all) : ids(&all) {}
    void boltAck(const Tuple& input) override { ids->insert(input.getLong(0)); }
    std::multiset<std::int64_t>* ids;
  };
  const Spout spout([](SpoutOutputCollector& out) {
    out.emitRun({ValueList{1, 2, 3}});
    out.finish();
  });
  struct Sizes : BaseColumnBolt {
    void execute(const ColumnRun& input, BasicOutputCollector&) override { sizes->push_back(input.size()); }
    std::vector<std::size_t>* sizes = nullptr;
  } bolt;
  std::vector<std::size_t> sizes;
  bolt.sizes = &sizes;
  std::multiset<std::int64_t> acked;
  TopologyBuilder builder = pair(spout, bolt);
  builder.addTaskHook(Counts(acked));
  LocalCluster cluster;
  cluster.submitTopology("t", Config().setNumAckers(0), builder.createTopology());
  cluster.awaitCompletion("t");
  cluster.shutdown();
  EXPECT_THAT(sizes, ElementsAre(3));
  EXPECT_THAT(acked, ElementsAre(1, 2, 3));
}

TEST(Columns, PassBarriersAndEventTime) {
  struct Relay : BaseColumnBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
    void execute(const ColumnRun& input, BasicOutputCollector& out) override { out.emitRun({input.getColumn(0)}); }
  };
  struct Sizes : BaseWindowedBolt {
    void execute(const TupleWindow& window) override { sizes->add(window.get().size()); }
    Notes<std::size_t>* sizes = nullptr;
  };
  for (const bool simulated : {false, true}) {
    Notes<std::size_t> sizes;
    Sizes windows;
    windows.sizes = &sizes;
    windows.withTumblingWindow(1000ms).withTimestampField("n").withLag(0ms).withWatermarkInterval(1ms);
    TopologyBuilder builder = pair(Log(3001), Relay(), 2);
    builder.setBolt("windows", windows).globalGrouping("bolt");
    LocalCluster cluster({.simulation = simulated ? std::optional(variedSimulation(1)) : std::nullopt});
    const Config conf = quiet().put(keys::kGuarantee, "exactly-once").put(keys::kCheckpointInterval, 100);
    cluster.submitTopology("t", conf, builder.createTopology());
    cluster.awaitCompletion("t");
    cluster.shutdown();
    EXPECT_THAT(sizes.items(), ElementsAre(1, 1000, 1000, 1000));
  }
}

TEST(Columns, MistakesAreNamed) {
  const auto failureOfEmit = [](const std::function<void(OutputCollector&)>& emit) {
    return failureOf(pair(numbers(1), Bolt({"n"}, [emit](const Tuple&, OutputCollector& out) { emit(out); })));
  };
  const ValueList two{1, 2};
  const ValueList three{1, 2, 3};
  EXPECT_THAT(failureOfEmit([&](auto& out) { out.emitRun({two, three}); }), HasSubstr("must be equally long"));
  EXPECT_THAT(failureOfEmit([&](auto& out) { out.emitRun({two, two}); }), HasSubstr("declares 1 field"));
  EXPECT_THAT(failureOfEmit([&](auto& out) { out.emitRun("other", {two}); }), HasSubstr("on stream \"other\""));

  struct ReadsTooFar : BaseColumnBolt {
    void execute(const ColumnRun& input, BasicOutputCollector&) override { input.getColumn(1); }
  };
  EXPECT_THAT(failureOf(pair(numbers(1), ReadsTooFar())), HasSubstr("no column at index 1"));
}

TEST(ManyThreads, EveryTimerFiresOnce) {
  constexpr int kTasks = 64;
  constexpr int kTimersOfATask = 20;
  for (const int threads : {8, 64}) {
    Notes<int> fired;
    Bolt bolt = sink();
    bolt.onPrepare = [&](Bolt& self) {
      for (int timer = 0; timer < kTimersOfATask; ++timer)
        self.context->schedule(timer * 200us, [&] { fired.add(0); });
    };
    LocalCluster cluster;
    cluster.submitTopology("t", Config().put(keys::kThreads, threads),
                           pair(numbers(5000), bolt, kTasks).createTopology());
    fired.items(kTasks * kTimersOfATask);
    cluster.awaitCompletion("t");
    const TopologyInfo info = cluster.getTopologyInfo("t");
    cluster.shutdown();
    EXPECT_EQ(fired.items().size(), kTasks * kTimersOfATask);
    EXPECT_EQ(info.countsOf("spout").acked, 5000);
    EXPECT_EQ(std::ranges::count(info.tasks, kAckerComponent, &TaskInfo::component), threads / 4);
  }
}

}  // namespace
}  // namespace teacup::tests::runs
