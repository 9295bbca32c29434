#include "model/findings.hpp"

#include <teacup/text.hpp>

#include <cmath>

#include "windows/marks.hpp"

namespace teacup::ui {
namespace {

std::string percent(double part) { return text::cat(std::lround(part * 100), "%"); }

double meanOf(const Activity& activity, double Moment::*figure) {
  double sum = 0;
  const std::deque<Moment> moments = activity.recent();
  for (const Moment& moment : moments) sum += moment.*figure;
  return moments.empty() ? 0 : sum / static_cast<double>(moments.size());
}

// A queue is full now and then before any bolt, as while a barrier passes.
bool hasFullQueueThroughout(const Activity& activity) {
  constexpr double kHighFill = 0.4;
  const std::deque<Moment> moments = activity.recent();
  return moments.size() == Activity::kRecent &&
         std::ranges::all_of(moments, [](const Moment& moment) { return moment.fill >= kHighFill; });
}

// Queues fill upstream of a slow bolt too, but those bolts wait instead of running.
void addBottleneck(const StormTopology& topology, const Activities& activities, std::vector<Finding>& findings) {
  constexpr double kHighCapacity = 0.8;
  constexpr double kLeastCapacity = 0.1;
  std::string slowest;
  double highest = kLeastCapacity;
  for (const auto& [id, activity] : activities) {
    if (!topology.bolts.contains(id)) continue;
    const double capacity = meanOf(activity, &Moment::capacity);
    const bool keepsUp = capacity < kHighCapacity && !hasFullQueueThroughout(activity);
    if (keepsUp || capacity <= highest) continue;
    highest = capacity;
    slowest = id;
  }
  if (slowest.empty()) return;
  findings.push_back({"bottleneck", slowest,
                      text::cat("is the bottleneck: its busiest executor runs ", percent(highest),
                                " of the time, and its fullest queue is ",
                                percent(activities.at(slowest).latest().fill), " full.")});
}

void addRollbacks(const TopologyInfo& info, TimePoint now, std::vector<Finding>& findings) {
  constexpr std::size_t kFewestInARow = 3;
  constexpr std::chrono::minutes kLongestPause{1};
  std::vector<ErrorInfo> rollbacks = rollbacksOf(info);
  if (info.checkpoint) {
    std::erase_if(rollbacks, [&](const ErrorInfo& rollback) { return rollback.time < now - info.checkpoint->age; });
  }
  if (info.complete || rollbacks.size() < kFewestInARow || now - rollbacks.back().time > kLongestPause) return;
  findings.push_back({"rollbacks", "",
                      text::cat("The topology goes back again and again, and makes no progress. The last time, ",
                                rollbacks.back().message, ".")});
}

void addFailing(const std::string& id, bool isBolt, const ComponentTotals& totals, const Activities& activities,
                std::vector<Finding>& findings) {
  constexpr std::uint64_t kFewestFails = 3;
  constexpr double kLeastShare = 0.5;
  if (totals.failed < kFewestFails) return;
  const auto activity = activities.find(id);
  const double recentShare = activity != activities.end() ? meanOf(activity->second, &Moment::failedShare) : 0;
  const double share = static_cast<double>(totals.failed) / static_cast<double>(totals.failed + totals.acked);
  if (std::max(share, recentShare) <= kLeastShare) return;
  const std::string part = percent(std::max(share, recentShare));
  findings.push_back({"failing", id,
                      isBolt ? text::cat("fails ", part, " of the tuples that it answers.")
                             : text::cat("has ", part, " of its trees fail or time out.")});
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

std::vector<ErrorInfo> rollbacksOf(const TopologyInfo& info) {
  std::multimap<TimePoint, std::string> byTime;
  for (const TaskInfo& task : info.tasks) {
    for (const ErrorInfo& rollback : task.rollbackCauses) byTime.emplace(rollback.time, rollback.message);
  }
  std::vector<ErrorInfo> rollbacks;
  rollbacks.reserve(byTime.size());
  for (const auto& [time, cause] : byTime) rollbacks.push_back({time, cause});
  return rollbacks;
}

std::vector<Finding> findingsOf(const StormTopology& topology, const TopologyInfo& info,
                                const Activities& activities, TimePoint now) {
  const std::map<std::string, ComponentTotals> components = totalsOf(info);
  std::vector<Finding> findings;
  addRollbacks(info, now, findings);
  for (const bool ofBolts : {true, false}) {
    for (const auto& [id, totals] : components) {
      if (!isSystemId(id) && topology.bolts.contains(id) == ofBolts)
        addFailing(id, ofBolts, totals, activities, findings);
    }
  }
  addBottleneck(topology, activities, findings);
  for (const auto& [id, totals] : components) {
    if (isSystemId(id)) continue;
    // The number of partial results says little about the number of elements.
    const bool takesPartialResults = topology.find(id)->traits.has<marks::StreamAggregate>();
    const TaskInfo& busiest = *std::ranges::max(totals.tasks, {}, &TaskInfo::executed);
    if (skewOf(busiest, totals) > 0 && !takesPartialResults) {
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
