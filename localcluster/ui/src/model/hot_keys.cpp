#include "model/hot_keys.hpp"

#include <cmath>

namespace teacup::ui {
namespace {

Values keyOf(const SampledTuple& sample, const StormTopology& topology, const std::string& component) {
  const Streams& streams = topology.find(sample.source.componentId)->common.streams;
  const Fields& all = streams.at(sample.source.streamId).output_fields;
  Values key;
  for (const std::string& field : topology.find(component)->common.inputs.at(sample.source).fields)
    key.push_back(sample.values[all.fieldIndex(field)]);
  if (key.empty() && !all.empty()) key.push_back(sample.values[0]);
  return key;
}

struct Estimate {
  double share = 0;
  double sumOfSquares = 0;

  /// The true share is very unlikely to lie more than two and a half standard errors below the estimate.
  double leastShare() const { return share - 2.5 * std::sqrt(sumOfSquares); }
};

}  // namespace

HotKeys hotKeysOf(const std::vector<SampledTuple>& samples, const ComponentTotals& totals,
                  const StormTopology& topology, const std::string& component) {
  constexpr std::size_t kShown = 8;
  constexpr double kLeastHot = 0.005;
  constexpr double kAlwaysHot = 0.1;
  std::map<int, double> weightOfTask;
  for (const SampledTuple& sample : samples) weightOfTask[sample.task] += sample.weight;
  std::map<Values, Estimate> estimates;
  for (const SampledTuple& sample : samples) {
    const TaskInfo& task = *totals.tasks[static_cast<std::size_t>(sample.task - totals.tasks.front()->id)];
    if (task.executed == 0) continue;  // It was sampled after the counts were taken.
    const double share = sample.weight / weightOfTask[sample.task] * static_cast<double>(task.executed) /
                         static_cast<double>(totals.executed);
    Estimate& estimate = estimates[keyOf(sample, topology, component)];
    estimate.share += share;
    estimate.sumOfSquares += share * share;
  }
  HotKeys hot{.keys = {}, .exact = samples.size() == totals.executed};
  for (const auto& [key, estimate] : estimates) {
    const double averageShare = 1 / static_cast<double>(estimates.size());
    const bool isSurelyHot = estimate.leastShare() > std::clamp(averageShare, kLeastHot, kAlwaysHot);
    if (hot.exact || isSurelyHot) hot.keys.emplace_back(key.toString(80), estimate.share);
  }
  std::ranges::stable_sort(hot.keys, std::greater<>(), &std::pair<std::string, double>::second);
  hot.keys.resize(std::min(hot.keys.size(), kShown));
  return hot;
}

}  // namespace teacup::ui
