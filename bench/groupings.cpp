#include <teacup/testkit/grouping_benchmark.hpp>
#include <teacup/testkit/grouping_prediction.hpp>
#include <teacup/text.hpp>

#include <concurrentqueue.h>

#include <thread>

#include "bench/support.hpp"

namespace bench {
namespace {

struct ByHash : CustomStreamGrouping {
  std::span<const int> tasks;
  void prepare(const GroupingContext& context) override { tasks = context.targetTasks; }
  void chooseTasks(ValuesView values, std::vector<int>& chosen) override {
    chosen.push_back(tasks[values[0].hash() % tasks.size()]);
  }
};

Grouping groupingOf(Grouping::Kind kind) {
  for (const testkit::NamedGrouping& builtIn : testkit::builtInGroupings()) {
    if (builtIn.grouping.kind == kind) return builtIn.grouping;
  }
  return Grouping::of(ByHash());
}

const ValueList& keysOf(const std::string& spread, const std::string& type) {
  constexpr std::size_t kKeys = 20'000, kDistinct = 10'000;
  static std::map<std::string, ValueList> made;
  ValueList& keys = made[spread + type];
  if (!keys.empty()) return keys;
  Random random(2);
  for (std::uint32_t rank : zipfRanks(kKeys, kDistinct)) {
    if (spread == "uniform") rank = static_cast<std::uint32_t>(random.below(kDistinct));
    std::string word = wordOfRank(rank);
    if (type == "1KiB") word.resize(1024, '.');
    keys.push_back(type == "int" ? Value(rank) : Value(word));
  }
  return keys;
}

/// Allocations are counted over the second half of the first sender's tuples.
Figures throughCluster(const Grouping& grouping, testkit::GroupingWorkload work) {
  std::uint64_t atHalf = 0, atEnd = 0;
  work.atHalf = [&] { atHalf = allocations(); };
  work.atEnd = [&] { atEnd = allocations(); };
  testkit::GroupingResult result{};
  timed([&] { result = testkit::benchmarkGrouping(grouping, work); });
  return {{"per_second", result.tuplesPerSecond},
          {"imbalance", result.imbalance},
          {"allocations", static_cast<double>(atEnd - atHalf) * 2 / static_cast<double>(work.tuples)}};
}

/// With tokens, which is the fastest way to use it one item at a time.
double rawMoodycamel(std::size_t count) {
  moodycamel::ConcurrentQueue<Value> queue;
  std::size_t sum = 0;
  const Clock::time_point start = Clock::now();
  std::thread receiver([&] {
    moodycamel::ConsumerToken token(queue);
    Value item;
    for (std::size_t left = count; left > 0;) {
      if (queue.try_dequeue(token, item)) sum += static_cast<std::size_t>(item.asLong()), --left;
    }
  });
  const moodycamel::ProducerToken token(queue);
  for (std::size_t i = 0; i < count; ++i) queue.enqueue(token, Value(i));
  receiver.join();
  check(sum == count * (count - 1) / 2, "items were lost");
  return static_cast<double>(count) / secondsSince(start);
}

void addGrouping(Grouping::Kind kind, const std::string& spread, const std::string& type, int receivers) {
  const std::string name =
      text::cat(groupingNames()[static_cast<std::size_t>(kind)], "/", spread, "/", type, "/to", receivers);
  const std::size_t fanOut = kind == Grouping::Kind::All ? static_cast<std::size_t>(receivers) : 1;
  const std::size_t tuples = scaled((type == "1KiB" ? 100'000 : 1'000'000) / fanOut);
  add("routing/" + name, 1, [=] {
    const auto result = testkit::benchmarkRouting(
        groupingOf(kind), {.keys = keysOf(spread, type), .receivers = receivers, .tuples = tuples});
    check(result.delivered == tuples * fanOut, "tuples were not routed");
    return Figures{{"per_second", result.tuplesPerSecond}, {"imbalance", result.imbalance}};
  });
  for (const int senders : {1, 8}) {
    for (const bool acking : {false, true}) {
      add(text::cat("cluster/", name, "/from", senders, acking ? "/acked" : "/unacked"), 1, [=] {
        return throughCluster(groupingOf(kind), {keysOf(spread, type), senders, receivers, tuples, acking});
      });
    }
  }
}

void addGroupings() {
  const std::size_t count = scaled(20'000'000);
  add("shuffle/moodycamel", 5, [count] { return Figures{{"per_second", rawMoodycamel(count)}}; });
  add("shuffle/teacup", 5, [count] {
    TopologyBuilder builder;
    builder.setSpout("numbers", countingSpout(count));
    builder.setBolt("sink", sinkBolt()).shuffleGrouping("numbers");
    LocalCluster cluster;
    return Figures{{"per_second", static_cast<double>(count) / complete(cluster, builder, "sink", count)}};
  });
  for (const std::string type : {"short", "1KiB"}) {
    for (const bool acking : {false, true}) {
      add(text::cat("steady/", type, acking ? "/acked" : "/unacked"), 5, [=] {
        const std::size_t tuples = type == "short" ? count / 2 : count / 10;
        return throughCluster(groupingOf(Grouping::Kind::Fields), {keysOf("zipf", type), 1, 2, tuples, acking});
      });
    }
  }
  for (std::size_t kind = 0; kind < groupingNames().size(); ++kind) {
    for (const char* spread : {"uniform", "zipf"}) {
      for (const char* type : {"int", "short", "1KiB"}) {
        for (const int receivers : {1, 8, 64})
          addGrouping(static_cast<Grouping::Kind>(kind), spread, type, receivers);
      }
    }
  }
}

const Suite kGroupings(addGroupings);

}  // namespace
}  // namespace bench
