#include <teacup/files/text_reader.hpp>
#include <teacup/teacup.hpp>
#include <teacup/testkit/grouping_benchmark.hpp>
#include <teacup/text.hpp>

#include <numeric>

namespace teacup::testkit {
namespace {

class KeySpout final : public BaseRichSpout {
 public:
  KeySpout(const GroupingWorkload& workload, bool direct, std::atomic<std::uint64_t>& sent)
      : workload_(&workload), direct_(direct), allSent_(&sent) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(direct_, {"key"}); }
  void open(const Config& /*conf*/, TopologyContext& context, SpoutOutputCollector& out) override {
    const auto index = static_cast<std::size_t>(context.getThisTaskIndex());
    const auto senders = static_cast<std::size_t>(workload_->senders);
    out_ = &out;
    receivers_ = context.getComponentTasks("receiver");
    left_ = (workload_->tuples + senders - 1 - index) / senders;
    leftAtHalf_ = index == 0 ? left_ / 2 : SIZE_MAX;
    nextKey_ = index * workload_->keys.size() / senders;
  }
  void nextTuple() override {
    if (left_ == 0) {
      out_->finish();
      return;
    }
    const Value& key = workload_->keys[nextKey_];
    ++nextKey_;
    if (nextKey_ == workload_->keys.size()) nextKey_ = 0;
    const Value id = workload_->acking ? Value(left_) : Value();
    if (direct_) {
      out_->emitDirect(receivers_[left_ % receivers_.size()], {fresh(key)}, id);
      ++sent_;
    } else {
      sent_ += out_->emit({fresh(key)}, id).size();
    }
    --left_;
    if (left_ == leftAtHalf_ && workload_->atHalf) workload_->atHalf();
    if (left_ == 0 && leftAtHalf_ != SIZE_MAX && workload_->atEnd) workload_->atEnd();
  }
  void close() override { *allSent_ += sent_; }

 private:
  static Value fresh(const Value& key) { return key.is(Value::Type::String) ? Value(key.asString()) : key; }

  const GroupingWorkload* workload_;
  bool direct_;
  std::atomic<std::uint64_t>* allSent_;
  SpoutOutputCollector* out_ = nullptr;
  std::vector<int> receivers_;
  std::size_t left_ = 0;
  std::size_t leftAtHalf_ = 0;
  std::size_t nextKey_ = 0;
  std::uint64_t sent_ = 0;
};

void checkWorkload(const GroupingWorkload& workload) {
  if (workload.keys.empty()) throw Error("a grouping benchmark needs at least one key");
  if (workload.senders < 1 || workload.receivers < 1 || workload.tuples < 1) {
    throw Error("a grouping benchmark needs at least one sender, receiver and tuple");
  }
}

GroupingResult resultOf(const GroupingWorkload& workload, Duration took, const std::vector<std::uint64_t>& loads) {
  const std::uint64_t total = std::accumulate(loads.begin(), loads.end(), std::uint64_t{0});
  return {static_cast<double>(workload.tuples) / std::chrono::duration<double>(took).count(),
          total == 0 ? 1 : static_cast<double>(std::ranges::max(loads) * loads.size()) / static_cast<double>(total),
          total};
}

}  // namespace

GroupingResult benchmarkRouting(const Grouping& grouping, const GroupingWorkload& workload) {
  checkWorkload(workload);
  std::vector<int> tasks(static_cast<std::size_t>(workload.receivers));
  std::vector<int> chosen;
  std::iota(tasks.begin(), tasks.end(), 1);
  const auto instance = grouping.instantiate({{"sender"}, {"key"}, workload.receivers + 1, tasks, tasks});
  std::vector<std::uint64_t> loads(tasks.size());
  const TimePoint start = now();
  std::size_t nextKey = 0;
  for (std::size_t i = 0; i < workload.tuples; ++i) {
    chosen.clear();
    instance->chooseTasks({workload.keys[nextKey]}, chosen);
    if (grouping.kind == Grouping::Kind::Direct) chosen.push_back(tasks[i % tasks.size()]);
    for (const int task : chosen) ++loads.at(static_cast<std::size_t>(task - 1));
    ++nextKey;
    if (nextKey == workload.keys.size()) nextKey = 0;
  }
  return resultOf(workload, now() - start, loads);
}

GroupingResult benchmarkGrouping(const Grouping& grouping, const GroupingWorkload& workload) {
  checkWorkload(workload);
  std::atomic<std::uint64_t> sent{0};  // It is read only after the kill.
  TopologyBuilder builder;
  builder.setSpout("sender", KeySpout(workload, grouping.kind == Grouping::Kind::Direct, sent), workload.senders);
  builder.setBolt("receiver", basicBolt({}, [](const Tuple&, BasicOutputCollector&) {}), workload.receivers)
      .grouping({"sender"}, grouping);
  LocalCluster cluster;
  const TimePoint start = cluster.now();
  cluster.submitTopology("grouping", {}, builder.createTopology());
  cluster.awaitCompletion("grouping");
  const Duration took = cluster.now() - start;
  const TopologyInfo info = cluster.getTopologyInfo("grouping");
  cluster.killTopology("grouping");

  std::vector<std::uint64_t> loads;
  for (const TaskInfo& task : info.tasks) {
    if (task.component == "receiver") loads.push_back(task.executed);
  }
  const GroupingResult result = resultOf(workload, took, loads);
  const Counts senders = info.countsOf("sender");
  if (result.delivered != sent || senders.emitted != workload.tuples ||
      (workload.acking && senders.acked != workload.tuples)) {
    throw Error(text::cat("tuples were lost: ", sent.load(), " were sent, ", result.delivered, " arrived and ",
                          senders.acked, " were acked"));
  }
  return result;
}

ValueList readKeys(const std::string& path) {
  const std::string content = readTextFile(path, std::size_t{1} << 30);
  ValueList keys;
  for (std::size_t start = 0; start < content.size();) {
    const std::size_t end = std::min(content.find_first_of("\r\n", start), content.size());
    const std::string_view line = std::string_view(content).substr(start, end - start);
    if (line.find_first_not_of(" \t") != std::string_view::npos) keys.emplace_back(line);
    start = end + 1;
  }
  return keys;
}

std::ostream& operator<<(std::ostream& out, const GroupingResult& result) {
  return out << static_cast<std::int64_t>(result.tuplesPerSecond) << " tuples/s, imbalance " << result.imbalance;
}

}  // namespace teacup::testkit
