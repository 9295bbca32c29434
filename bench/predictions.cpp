// Compares predictions with runs on real threads, and measures the hot key grouping.
#include <teacup/cluster/prediction.hpp>
#include <teacup/testkit.hpp>
#include <teacup/text.hpp>

#include <fstream>

#include "bench/process.hpp"
#include "tests/support/zipf.hpp"

namespace bench {
namespace {

void compute(Duration length) {
  const Clock::time_point end = Clock::now() + length;
  while (Clock::now() < end) {
  }
}

TopologyBuilder keysInto(const ValueList& keys, int pending) {
  TopologyBuilder builder;
  builder.conf().put("topology.max.spout.pending", pending);
  builder.setSpout("keys", LoopSpout([&keys, next = std::size_t{0}](SpoutOutputCollector& out) mutable {
                     if (next == keys.size()) return out.finish();
                     out.emit({keys[next]}, next);
                     ++next;
                   }));
  return builder;
}

double realThroughput(Grouping grouping, const testkit::GroupingScenario& scenario, void (*work)(Duration)) {
  const auto cost = std::chrono::round<Duration>(scenario.cost.mean());
  if (!grouping.fields.empty()) grouping.fields = {"value"};
  TopologyBuilder builder = keysInto(scenario.keys, scenario.pending.value_or(INT32_MAX));
  builder.setBolt("bolt", basicBolt({}, [=](const Tuple&, BasicOutputCollector&) { work(cost); }), scenario.tasks)
      .grouping({"keys"}, grouping);
  LocalCluster cluster;
  return static_cast<double>(scenario.keys.size()) / complete(cluster, builder, "bolt", scenario.keys.size());
}

/// Two groupings are misranked if one is predicted to be a twentieth faster than the other, but is slower.
Figures predictedOverReal(const testkit::GroupingScenario& scenario, void (*work)(Duration)) {
  Figures figures{{"worst_error", 0}, {"misranked", 0}};
  std::vector<std::pair<double, double>> pairs;
  for (const testkit::NamedGrouping& named : testkit::builtInGroupings()) {
    if (!named.isContender) continue;
    const double predicted = testkit::predictGrouping(named.grouping, scenario).tuplesPerSecond;
    const double real = realThroughput(named.grouping, scenario, work);
    figures[named.name] = predicted / real;
    figures["worst_error"] = std::max(figures["worst_error"], std::abs(predicted / real - 1));
    pairs.emplace_back(predicted, real);
  }
  for (const auto& one : pairs) {
    for (const auto& other : pairs)
      figures["misranked"] += one.first > 1.05 * other.first && one.second < other.second ? 1 : 0;
  }
  return figures;
}

/// A bolt computes and emits two tuples, and the next waits.
Figures wholeTopology(Duration computing) {
  const ValueList keys = tests::zipfKeys(scaled(20'000), 5000, 0.8);
  TopologyBuilder builder = keysInto(keys, 500);
  const auto parse = [computing](const Tuple& input, BasicOutputCollector& out) {
    compute(computing);
    out.emit(input.getValues());
    out.emit(input.getValues());
  };
  builder.setBolt("parse", basicBolt({"value"}, parse), 4).shuffleGrouping("keys");
  builder.setBolt("store", basicBolt({}, [](const Tuple&, BasicOutputCollector&) { teacup::sleep(1ms); }), 32)
      .fieldsGrouping("parse", {"value"});
  const double predicted = predictTopology(builder.createTopology()).highestRate;
  LocalCluster cluster;
  const double real = static_cast<double>(keys.size()) / complete(cluster, builder, "store", 2 * keys.size());
  return {{"per_second", real}, {"worst_error", std::abs(predicted / real - 1)}};
}

Figures timeOfTheCommand(int tasks) {
  const ScratchFile keys("keys.txt");
  const ScratchFile printed("printed.txt");
  std::ofstream file(keys.path);
  for (const Value& key : tests::zipfKeys(scaled(1'000'000), 5000, 1.2)) file << key.asString() << '\n';
  file.close();
  std::vector<std::string> command{TEACUP_COMMAND, "groupings", keys.path, "--tasks", text::cat(tasks)};
  if (scaled(1'000'000) < 1'000'000) command.insert(command.end(), {"--sweep", text::cat(tasks)});
  double megabytes = 0;
  const double seconds = timed([&] { megabytes = Process(command, printed.path).await(); });
  return {{"seconds", seconds}, {"megabytes", megabytes}};
}

void addHotKeys() {
  for (const testkit::NamedGrouping& named : testkit::builtInGroupings()) {
    if (named.name != "hotKey" && named.name != "partialKey") continue;
    for (const int tasks : {8, 32, 100}) {
      add(text::cat("hot_keys/routing/", named.name, "/to", tasks), 7, [=] {
        const std::size_t tuples = scaled(1'000'000);
        const testkit::GroupingWorkload work{
            .keys = tests::zipfKeys(tuples, 5000, 1.2), .receivers = tasks, .tuples = tuples};
        return Figures{{"per_second", testkit::benchmarkRouting(named.grouping, work).tuplesPerSecond}};
      });
    }
    for (const char* exponent : {"1", "1.2", "1.5", "2"}) {
      add(text::cat("hot_keys/predicted/", named.name, "/zipf", exponent), 1, [=] {
        const testkit::GroupingPrediction result = testkit::predictGrouping(
            named.grouping, {.keys = tests::zipfKeys(scaled(1'000'000), 5000, std::stod(exponent)),
                             .cost = 1ms,
                             .tasks = 100,
                             .pending = 1000});
        return Figures{{"per_second", result.tuplesPerSecond},
                       {"imbalance", result.imbalance},
                       {"copies", result.copiesPerKey}};
      });
    }
  }
}

void addPredictions() {
  for (const int microseconds : {400, 2000}) {
    add(text::cat("prediction/waiting/", microseconds, "us"), 1, [microseconds] {
      const std::chrono::microseconds cost(microseconds);
      const ValueList keys =
          tests::zipfKeys(scaled(60'000'000 / static_cast<std::size_t>(microseconds)), 5000, 1.2);
      return predictedOverReal({.keys = keys, .cost = cost, .tasks = 32, .pending = 500},
                               [](Duration wait) { teacup::sleep(wait); });
    });
  }
  add("prediction/computing", 3, [] {
    const ValueList keys = tests::zipfKeys(scaled(40'000), 5000, 2);
    return predictedOverReal({.keys = keys, .cost = 50us, .tasks = 2, .pending = 500, .cores = 2}, compute);
  });
  add("prediction/topology/waiting", 1, [] { return wholeTopology(20us); });
  add("prediction/topology/computing", 1, [] { return wholeTopology(400us); });
  for (const int tasks : {32, 1000})
    add(text::cat("prediction/command/tasks", tasks), 1, [tasks] { return timeOfTheCommand(tasks); });
  addHotKeys();
}

const Suite kPredictions(addPredictions);

}  // namespace
}  // namespace bench
