#include "model/activity.hpp"

#include <teacup/errors.hpp>

namespace teacup::ui {

double ComponentTotals::executeMilliseconds() const {
  return executed == 0 ? 0 : millisecondsOf(busy) / static_cast<double>(executed);
}

std::map<std::string, ComponentTotals> totalsOf(const TopologyInfo& info) {
  std::map<std::string, ComponentTotals> components;
  for (const ExecutorInfo& executor : info.executors) ++components[executor.component].executors;
  for (const TaskInfo& task : info.tasks) {
    ComponentTotals& totals = components[task.component];
    totals += task;
    totals.tasks.push_back(&task);
    totals.busy += task.busy;
    totals.completeLatency += (task.completeLatency - totals.completeLatency) / std::ssize(totals.tasks);
    totals.fill = std::max(
        totals.fill, std::min(1.0, static_cast<double>(task.queued) / static_cast<double>(task.queueCapacity)));
    for (const auto& [target, tuples] : task.sentTo) totals.sentTo[target] += tuples;
    if (!task.errors.empty() && (totals.lastError == nullptr || totals.lastError->time < task.errors.back().time))
      totals.lastError = &task.errors.back();
  }
  return components;
}

ActivityRecorder::ActivityRecorder(LocalCluster& cluster) : cluster_(cluster) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      record();
      std::unique_lock lock(mutex_);
      never_.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    }
  });
}

void ActivityRecorder::record() {
  std::map<std::string, TopologyInfo> living;
  for (const TopologySummary& topology : cluster_.getClusterInfo().topologies) {
    try {
      living[topology.id] = cluster_.getTopologyInfo(topology.id);
    } catch (const NotAliveException&) {  // Killed since the list was made.
      continue;
    }
  }
  const std::scoped_lock lock(mutex_);
  std::erase_if(tracks_, [&](const auto& track) { return !living.contains(track.first); });
  for (auto& [id, info] : living) {
    Track& track = tracks_[id];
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
  for (const auto& [id, now] : totalsOf(info)) {
    ComponentTotals& before = earlier[id];
    const std::uint64_t executed = now.executed - before.executed;
    Moment moment{static_cast<double>(now.executed > 0 ? executed : now.emitted - before.emitted) / seconds,
                  now.fill};
    for (std::size_t i = 0; i < now.tasks.size(); ++i) {
      const Duration busy = now.tasks[i]->busy - (i < before.tasks.size() ? before.tasks[i]->busy : Duration());
      moment.capacity = std::max(moment.capacity, std::min(1.0, millisecondsOf(busy) / millisecondsOf(passed)));
    }
    moment.latencyMilliseconds = executed > 0
                                     ? millisecondsOf(now.busy - before.busy) / static_cast<double>(executed)
                                     : millisecondsOf(now.completeLatency);
    Activity& activity = track.components[id];
    activity.moments.push_back(moment);
    if (activity.moments.size() > kMomentsKept) activity.moments.pop_front();
    for (const auto& [target, tuples] : now.sentTo)
      activity.rateTo[target] = static_cast<double>(tuples - before.sentTo[target]) / seconds;
  }
}

Activities ActivityRecorder::of(const std::string& topologyId, const std::string& inFull) const {
  const std::scoped_lock lock(mutex_);
  Activities activities;
  if (const auto track = tracks_.find(topologyId); track != tracks_.end()) {
    for (const auto& [id, activity] : track->second.components)
      activities[id] = id == inFull ? activity : Activity{{activity.latest()}, activity.rateTo};
  }
  return activities;
}

// Queues fill upstream of a slow bolt too, but those bolts wait instead of running.
std::string bottleneckOf(const StormTopology& topology, const Activities& activities) {
  std::string slowest;
  double highest = 0.1;
  for (const auto& [id, activity] : activities) {
    const Moment moment = activity.latest();
    if (!topology.bolts.contains(id) || (moment.fill < 0.4 && moment.capacity < 0.8) || moment.capacity <= highest)
      continue;
    highest = moment.capacity;
    slowest = id;
  }
  return slowest;
}

}  // namespace teacup::ui
