#include "client/reports.hpp"

#include <teacup/text.hpp>

#include "bridge/wiring.hpp"

namespace teacup::storm {
namespace {

const std::string& streamIn(const std::string& key) { return key; }
const std::string& streamIn(const wire::Source& key) { return key.stream; }

template <class Windows>
std::uint64_t allTime(const Windows& windows) {
  std::int64_t sum = 0;
  if (const auto found = windows.find(":all-time"); found != windows.end()) {
    for (const auto& [key, count] : found->second) sum += isSystemId(streamIn(key)) ? 0 : count;
  }
  return static_cast<std::uint64_t>(sum);
}

}  // namespace

TopologySummary summaryOf(const wire::Listing& listing) {
  TopologyStatus status = TopologyStatus::Active;
  for (const TopologyStatus other :
       {TopologyStatus::Inactive, TopologyStatus::Rebalancing, TopologyStatus::Killed}) {
    if (toString(other) == listing.status) status = other;
  }
  return {listing.id,    listing.name,      status,          std::chrono::seconds(listing.uptime),
          listing.tasks, listing.executors, listing.workers, ""};
}

TopologyInfo infoOf(const wire::Listing& listing, const wire::Details& details) {
  TopologyInfo info;
  static_cast<TopologySummary&>(info) = summaryOf(listing);
  std::vector<wire::Executor> executors = details.executors;
  std::ranges::sort(executors, {}, [](const wire::Executor& executor) { return executor.tasks.first; });
  auto errors = details.errors;
  for (const wire::Executor& executor : executors) {
    const std::string worker = text::cat(executor.host, ":", executor.port);
    if (std::ranges::count(info.workers, worker, &WorkerInfo::id) == 0)
      info.workers.push_back({worker, executor.host, executor.port});
    if (executor.component == kRelayBolt) continue;
    info.executors.push_back({executor.component, executor.tasks.first, executor.tasks.last, worker});
    for (int id = executor.tasks.first; id <= executor.tasks.last; ++id) {
      TaskInfo& task = info.tasks.emplace_back();
      task.id = id;
      task.component = executor.component;
      task.worker = worker;
      if (id != executor.tasks.first) continue;
      const wire::RoleCounts& role = executor.counters.role;
      task.emitted = allTime(executor.counters.emitted);
      task.transferred = allTime(executor.counters.transferred);
      task.executed = allTime(role.bolt.executed);
      task.acked = allTime(role.bolt.acked) + allTime(role.spout.acked);
      task.failed = allTime(role.bolt.failed) + allTime(role.spout.failed);
      for (const wire::Complaint& error : errors[task.component]) {
        task.errors.push_back({TimePoint(std::chrono::seconds(error.epochSeconds)), error.message});
      }
      // Storm keeps errors by component, so only the component's first task shows them.
      errors.erase(task.component);
    }
  }
  return info;
}

}  // namespace teacup::storm
