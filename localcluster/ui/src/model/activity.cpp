#include "model/activity.hpp"

#include <teacup/errors.hpp>

namespace teacup::ui {

namespace {

double meanMilliseconds(Duration sum, std::uint64_t count) {
  return count == 0 ? 0 : millisecondsOf(sum) / static_cast<double>(count);
}

Duration busyOf(const TaskInfo& task) { return task.busy + task.presentTurn.value_or(Duration()); }

double latencyBetween(const ComponentTotals& before, const ComponentTotals& now, double last) {
  if (now.finished > before.finished)
    return meanMilliseconds(now.busy - before.busy, now.finished - before.finished);
  if (now.timedTrees > before.timedTrees)
    return meanMilliseconds(now.timedLatency - before.timedLatency, now.timedTrees - before.timedTrees);
  const bool hasWork = now.finished < now.executed || now.acked > before.acked;
  return hasWork ? last : 0;
}

/// Returns for each component how long its busiest executor has run between two looks.
std::map<std::string, Duration> busiestExecutors(const TopologyInfo& before, const TopologyInfo& now) {
  std::map<std::string, Duration> busiest;
  for (const ExecutorInfo& executor : now.executors) {
    Duration busy{};
    for (auto i = static_cast<std::size_t>(executor.firstTask - 1); std::cmp_less(i, executor.lastTask); ++i) {
      busy += busyOf(now.tasks[i]);
      if (i < before.tasks.size()) busy -= busyOf(before.tasks[i]);
    }
    busiest[executor.component] = std::max(busiest[executor.component], busy);
  }
  return busiest;
}

}  // namespace

std::uint64_t ComponentTotals::handled() const {
  if (!stages.empty()) return stages.back().second;
  return executed > 0 ? executed : emitted;
}

double ComponentTotals::executeMilliseconds() const { return meanMilliseconds(busy, finished); }
double ComponentTotals::completeMilliseconds() const { return meanMilliseconds(timedLatency, timedTrees); }

std::map<std::string, ComponentTotals> totalsOf(const TopologyInfo& info) {
  std::map<std::string, ComponentTotals> components;
  for (const ExecutorInfo& executor : info.executors) ++components[executor.component].executors;
  for (const TaskInfo& task : info.tasks) {
    ComponentTotals& totals = components[task.component];
    totals += task;
    totals.tasks.push_back(&task);
    totals.busy += task.busy;
    const bool isExecuting = task.presentTurn && task.executed > 0;
    totals.finished += isExecuting ? task.executed - 1 : task.executed;
    totals.timedTrees += task.timedTrees;
    totals.timedLatency += task.timedLatency;
    if (task.watermark) totals.watermark = std::min(totals.watermark.value_or(INT64_MAX), *task.watermark);
    const double fill = static_cast<double>(task.queued) / static_cast<double>(task.queueCapacity);
    totals.fill = std::max(totals.fill, std::min(1.0, fill));
    for (const auto& [target, tuples] : task.sentTo) {
      // The system's own tuples count only where a system component has sent them.
      const std::uint64_t hidden = isSystemId(task.component) ? 0 : std::min(tuples, task.systemSentTo.at(target));
      totals.sentTo[target] += tuples - hidden;
    }
    if (totals.stages.size() < task.stages.size()) totals.stages.resize(task.stages.size());
    for (std::size_t i = 0; i < task.stages.size(); ++i) {
      totals.stages[i].first = task.stages[i].first;
      totals.stages[i].second += task.stages[i].second;
    }
    if (task.errors.empty()) continue;
    const ErrorInfo& latest = task.errors.back();
    if (totals.lastError == nullptr || totals.lastError->time < latest.time) totals.lastError = &latest;
  }
  return components;
}

ActivityRecorder::ActivityRecorder(LocalCluster& cluster) : cluster_(cluster) {
  if (cluster.isSimulated()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      record();
      std::unique_lock lock(mutex_);
      pause_.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    }
  });
}

void ActivityRecorder::record() {
  std::map<std::string, TopologyInfo> living;
  for (const TopologySummary& topology : cluster_.getClusterInfo().topologies) {
    try {
      living[topology.id] = cluster_.getTopologyInfo(topology.id);
    } catch (const NotAliveException&) {
      // The topology has been killed since the list was made.
      continue;
    }
  }
  const std::scoped_lock lock(mutex_);
  std::erase_if(tracks_, [&](const auto& track) { return !living.contains(track.first); });
  for (auto& [id, info] : living) {
    Track& track = tracks_[id];
    // A rebalance that changes the tasks keeps the topology's id, but its counts start again.
    if (info.uptime < track.last.uptime || info.tasks.size() != track.last.tasks.size()) track = Track();
    if (info.uptime <= track.last.uptime) continue;  // A simulation's clock stands still.
    extend(track, info);
    track.last = std::move(info);
  }
}

void ActivityRecorder::extend(Track& track, const TopologyInfo& info) {
  constexpr std::size_t kMomentsKept = 300;
  const Duration passed = info.uptime - track.last.uptime;
  const double seconds = millisecondsOf(passed) / 1000;
  std::map<std::string, ComponentTotals> earlier = totalsOf(track.last);
  std::map<std::string, Duration> busiest = busiestExecutors(track.last, info);
  for (const auto& [id, now] : totalsOf(info)) {
    ComponentTotals& before = earlier[id];
    const std::uint64_t handled = now.handled() - std::min(now.handled(), before.handled());
    const std::uint64_t failed = now.failed - before.failed;
    const std::uint64_t answers = std::max<std::uint64_t>(1, failed + now.acked - before.acked);
    Activity& activity = track.components[id];
    const Moment moment{.rate = static_cast<double>(handled) / seconds,
                        .fill = now.fill,
                        .capacity = std::min(1.0, millisecondsOf(busiest[id]) / millisecondsOf(passed)),
                        .latencyMilliseconds = latencyBetween(before, now, activity.latest().latencyMilliseconds),
                        .seconds = seconds,
                        .failedShare = static_cast<double>(failed) / static_cast<double>(answers)};
    activity.moments.push_back(moment);
    if (activity.moments.size() > kMomentsKept) activity.moments.pop_front();
    for (const auto& [target, tuples] : now.sentTo)
      activity.rateTo[target] = static_cast<double>(tuples - std::min(tuples, before.sentTo[target])) / seconds;
  }
}

Activities ActivityRecorder::of(const std::string& topologyId, const std::string& inFull) {
  if (cluster_.isSimulated()) record();
  const std::scoped_lock lock(mutex_);
  Activities activities;
  const auto track = tracks_.find(topologyId);
  if (track == tracks_.end()) return activities;
  for (const auto& [id, activity] : track->second.components) {
    activities[id] = id == inFull ? activity : Activity{activity.recent(), activity.rateTo};
  }
  return activities;
}

}  // namespace teacup::ui
