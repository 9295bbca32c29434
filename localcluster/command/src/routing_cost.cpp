#include "routing_cost.hpp"

#include <teacup/testkit/grouping_benchmark.hpp>
#include <teacup/text.hpp>

#include <benchmark/benchmark.h>

#include "prediction/figures.hpp"

namespace teacup::flux {
namespace {

/// Keeps the time for a tuple of each run, and prints nothing.
class TimeCollector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      times[run.run_name.function_name].emplace_back(1 / run.counters.at("items_per_second").value);
    }
  }

  std::map<std::string, std::vector<prediction::Seconds>> times;
};

testkit::GroupingWorkload workloadOf(const testkit::GroupingScenario& scenario) {
  constexpr std::size_t kTuplesInARun = 50'000;
  constexpr std::size_t kMostBytes = 4 << 20;
  testkit::GroupingWorkload workload{.keys = {}, .receivers = scenario.tasks, .tuples = 0};
  for (std::size_t bytes = 0; workload.tuples < kTuplesInARun && bytes < kMostBytes; ++workload.tuples) {
    const Value& key = workload.keys.emplace_back(scenario.keys[workload.tuples % scenario.keys.size()]);
    if (key.is(Value::Type::String)) bytes += key.asString().size();
  }
  return workload;
}

void registerRouting(const testkit::NamedGrouping& named, testkit::GroupingWorkload workload) {
  constexpr int kRepetitions = 11;
  constexpr double kSecondsForARun = 0.005;
  if (named.grouping.kind == Grouping::Kind::All)
    workload.tuples = workload.tuples / static_cast<std::size_t>(workload.receivers) + 1;
  const auto measure = [grouping = named.grouping, workload](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
      const double tuplesPerSecond = testkit::benchmarkRouting(grouping, workload).tuplesPerSecond;
      state.SetIterationTime(static_cast<double>(workload.tuples) / tuplesPerSecond);
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(workload.tuples));
  };
  benchmark::RegisterBenchmark(named.name.c_str(), measure)
      ->UseManualTime()
      ->MinWarmUpTime(kSecondsForARun)
      ->MinTime(kSecondsForARun)
      ->Repetitions(kRepetitions);
}

}  // namespace

bool RoutingCost::tiesWith(const RoutingCost& other) const {
  // Where the code and the keys lie in memory makes this much difference from one process to the next.
  constexpr double kNoiseBetweenProcesses = 1.05;
  return low <= other.high * kNoiseBetweenProcesses && other.low <= high * kNoiseBetweenProcesses;
}

std::vector<RoutingCost> measureRouting(const std::vector<testkit::NamedGrouping>& groupings,
                                        const testkit::GroupingScenario& scenario) {
  std::string program = "teacup";
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::array arguments{program.data(), interleave.data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());
  const testkit::GroupingWorkload workload = workloadOf(scenario);
  for (const testkit::NamedGrouping& named : groupings) registerRouting(named, workload);
  TimeCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  benchmark::ClearRegisteredBenchmarks();

  std::vector<RoutingCost> costs;
  for (const testkit::NamedGrouping& named : groupings) {
    std::vector<prediction::Seconds>& times = collector.times.at(named.name);
    std::ranges::sort(times);
    const std::size_t tenth = times.size() / 10;
    costs.push_back({named.name, times[times.size() / 2], times[tenth], times[times.size() - 1 - tenth]});
  }
  return costs;
}

std::string tableOf(std::vector<RoutingCost> costs) {
  std::ranges::sort(costs, {}, &RoutingCost::median);
  std::vector<std::vector<std::string>> rows{{"grouping", "median", "from", "to", "rank"}};
  for (std::size_t first = 0; first < costs.size();) {
    std::size_t end = first + 1;
    while (end < costs.size() && costs[end].tiesWith(costs[first])) ++end;
    const std::string rank = text::cat(end - first > 1 ? "tie for " : "", first + 1);
    for (; first < end; ++first) {
      const RoutingCost& cost = costs[first];
      rows.push_back(
          {cost.name, figures::time(cost.median), figures::time(cost.low), figures::time(cost.high), rank});
    }
  }
  return text::table(rows);
}

}  // namespace teacup::flux
