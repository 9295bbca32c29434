// How checkpoints and aggregating windows grow with their job.
#include <teacup/text.hpp>

#include <unistd.h>

#include <filesystem>

#include "bench/support.hpp"

namespace bench {
namespace {

/// Emits the seconds since it opened, once each.
class Seconds : public BaseStatefulSpout {
 public:
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"value"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override {
    out_ = &out;
    opened_ = now();
  }
  void initState(KeyValueState& state) override { state_ = &state; }
  void nextTuple() override {
    const std::int64_t next = state_->get("next", 0).asLong();
    if (now() < opened_ + next * 1s) return;
    out_->emit({next});
    state_->put("next", next + 1);
  }

 private:
  decltype(now()) opened_;
  SpoutOutputCollector* out_ = nullptr;
  KeyValueState* state_ = nullptr;
};

/// Puts `size` keys for the input 0, and changes a stretch of them for each later one.
class Changer : public BaseStatefulBolt {
 public:
  Changer(std::size_t size, std::size_t changes) : size_(size), changes_(changes) {}
  void prepare(const Config&, TopologyContext&, OutputCollector& out) override { out_ = &out; }
  void initState(KeyValueState& state) override { state_ = &state; }
  void execute(const Tuple& input) override {
    const auto round = static_cast<std::size_t>(input.getLong(0));
    for (std::size_t i = 0; i < (round == 0 ? size_ : changes_); ++i)
      state_->put((round * changes_ + i) % size_, round);
    out_->ack(input);
  }

 private:
  std::size_t size_, changes_;
  OutputCollector* out_ = nullptr;
  KeyValueState* state_ = nullptr;
};

/// Of one checkpoint into SQLite, with its changes. The simulator skips the time between two.
Figures checkpoint(std::size_t size, std::size_t changes) {
  const std::string file = std::filesystem::temp_directory_path() / text::cat("teacup-growth-", ::getpid(), ".db");
  TopologyBuilder builder;
  builder.setSpout("seconds", Seconds());
  builder.setBolt("changer", Changer(size, changes)).shuffleGrouping("seconds");
  builder.conf().put(keys::kGuarantee, "exactly-once").put(keys::kCheckpointInterval, 1000);
  builder.conf().put(keys::kStateProvider, "sqlite").put(keys::kStateProviderConfig, file);
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("checkpoints", {}, builder.createTopology());
  cluster.advanceClusterTime(2500ms);
  const double microseconds = medianMicroseconds(200, [&] { cluster.advanceClusterTime(1s); });
  check(cluster.getTopologyInfo("checkpoints").countsOf("changer").executed > 3, "nothing changed");
  cluster.killTopology("checkpoints");
  std::filesystem::remove(file);
  return {{"microseconds", microseconds}};
}

class CountOfKey : public BaseAggregatingWindowedBolt {
 public:
  CountOfKey(std::size_t& total, double& heap) : total_(&total), heap_(&heap) {}
  void add(Value& count, const Tuple&) override { count = count.isNull() ? 1 : count.asLong() + 1; }
  void execute(const TupleWindow& window) override {
    if (*total_ == 0) *heap_ = heapMegabytes();
    *total_ += static_cast<std::size_t>(window.getAggregate().asLong());
  }

 private:
  std::size_t* total_;
  double* heap_;
};

/// The topology's heap as the one window that holds all events fires.
Figures aggregatingWindow(std::size_t events) {
  struct Events : BaseRichSpout {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key", "time"}); }
    void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
    void nextTuple() override {
      if (left == 0) return out->finish();
      out->emit({--left % 10'000, ++time});
    }
    std::size_t left = 0, time = 0;
    SpoutOutputCollector* out = nullptr;
  } spout;
  spout.left = events;
  std::size_t total = 0;
  double heap = 0;
  TopologyBuilder builder;
  builder.setSpout("events", spout);
  builder
      .setBolt("count", windowed(CountOfKey(total, heap))
                            .withTumblingWindow(24h)
                            .withKeyFields({"key"})
                            .withTimestampField("time"))
      .fieldsGrouping("events", {"key"});
  const double before = heapMegabytes();
  LocalCluster cluster;
  const double seconds = complete(cluster, builder, "count", events);
  check(total == events, "events were lost");
  return {{"megabytes", heap - before}, {"per_second", static_cast<double>(events) / seconds}};
}

/// A thousand tuples through as many stateful tasks as there are tasks that send to them.
Figures statefulFanOut(std::size_t tasks) {
  TopologyBuilder builder;
  builder.setSpout("numbers", countingSpout(1000, true));
  builder.setBolt("relay", relayBolt(), static_cast<int>(tasks)).shuffleGrouping("numbers");
  builder.setBolt("changer", Changer(1, 1), static_cast<int>(tasks)).shuffleGrouping("relay");
  LocalCluster cluster;
  return {{"microseconds", complete(cluster, builder, "changer", 1000) * 1e6}};
}

void addGrowthOfState() {
  for (const auto& [size, changes] : {std::pair(100'000U, 1000U), {1'000'000U, 1000U}, {1'000'000U, 10'000U}})
    add(text::cat("checkpoint/keys", size, "/changes", changes), 3,
        [size = size, changes = changes] { return checkpoint(scaled(size), scaled(changes)); });
  for (const std::size_t events : {1'000'000U, 10'000'000U})
    add(text::cat("aggregate/events", events), 3, [events] { return aggregatingWindow(scaled(events)); });
  for (const std::size_t tasks : {316U, 1000U})
    add(text::cat("growth/stateful/tasks", tasks), 3, [tasks] { return statefulFanOut(scaled(tasks)); });
}

const Suite kGrowthOfState(addGrowthOfState);

}  // namespace
}  // namespace bench
