#include "model/findings.hpp"

#include <teacup/text.hpp>

#include <cmath>

namespace teacup::ui {
namespace {

std::string percent(double part) { return text::cat(std::lround(part * 100), "%"); }

// Queues fill upstream of a slow bolt too, but those bolts wait instead of running.
std::string bottleneckOf(const StormTopology& topology, const Activities& activities) {
  constexpr double kHighFill = 0.4;
  constexpr double kHighCapacity = 0.8;
  constexpr double kLeastCapacity = 0.1;
  std::string slowest;
  double highest = kLeastCapacity;
  for (const auto& [id, activity] : activities) {
    if (!topology.bolts.contains(id)) continue;
    const Moment moment = activity.latest();
    const bool keepsUp = moment.fill < kHighFill && moment.capacity < kHighCapacity;
    if (keepsUp || moment.capacity <= highest) continue;
    highest = moment.capacity;
    slowest = id;
  }
  return slowest;
}

}  // namespace

double skewOf(const TaskInfo& task, const ComponentTotals& totals) {
  constexpr std::uint64_t kFewestTuples = 10;
  constexpr double kLeastSkew = 1.5;
  if (task.executed <= kFewestTuples) return 0;
  const double skew =
      static_cast<double>(task.executed * totals.tasks.size()) / static_cast<double>(totals.executed);
  return skew > kLeastSkew ? skew : 0;
}

std::vector<Finding> findingsOf(const StormTopology& topology,
                                const std::map<std::string, ComponentTotals>& components,
                                const Activities& activities) {
  std::vector<Finding> findings;
  const std::string bottleneck = bottleneckOf(topology, activities);
  if (!bottleneck.empty()) {
    const Moment moment = activities.at(bottleneck).latest();
    findings.push_back({"bottleneck", bottleneck,
                        text::cat("is the bottleneck: its busiest executor runs ", percent(moment.capacity),
                                  " of the time, and its fullest queue is ", percent(moment.fill), " full.")});
  }
  for (const auto& [id, totals] : components) {
    if (isSystemId(id)) continue;
    const TaskInfo& busiest = *std::ranges::max(totals.tasks, {}, &TaskInfo::executed);
    if (skewOf(busiest, totals) > 0) {
      const double share = static_cast<double>(busiest.executed) / static_cast<double>(totals.executed);
      findings.push_back({"skewed", id,
                          text::cat("is skewed: task ", busiest.id, ", one of ", totals.tasks.size(), ", has had ",
                                    percent(share), " of its tuples.")});
    }
    if (totals.late > 0)
      findings.push_back(
          {"late", id, text::cat("has had ", text::count(totals.late, "tuple"), " too late for a window.")});
  }
  return findings;
}

}  // namespace teacup::ui
