#include "job.hpp"

#include <teacup/config/keys.hpp>

#include "event_time/marks.hpp"
#include "graph/layout.hpp"
#include "state/marks.hpp"
#include "state/submission_rules.hpp"
#include "windows/marks.hpp"

namespace teacup::testkit {

Job::Job(const StormTopology& topology, const Config& submitted)
    : topology_(topology), submitted_(submitted), conf_(Config(topology.conf).putAll(submitted)) {
  chooseBarriers(topology, conf_);
}

Config Job::confForMocks() const {
  Config conf = submitted_;
  if (const Value barriers = conf_.get(keys::kBarriers); !barriers.isNull()) conf.put(keys::kBarriers, barriers);
  if (conf_.get(keys::kExplain) == Value(false)) conf.put(keys::kExplain, true);
  return conf;
}

bool Job::any(const Predicate& holds) const {
  return std::ranges::any_of(topology_.bolts,
                             [&](const auto& bolt) { return holds(bolt.first, bolt.second.traits); });
}

std::set<std::string> Job::atOrUpstream(const std::string& id) const {
  std::set<std::string> seen{id};
  std::vector<std::string> waiting{id};
  while (!waiting.empty()) {
    const auto bolt = topology_.bolts.find(waiting.back());
    waiting.pop_back();
    if (bolt == topology_.bolts.end()) continue;
    for (const auto& [input, grouping] : bolt->second.common.inputs) {
      if (!isSystemId(input.streamId) && seen.insert(input.componentId).second)
        waiting.push_back(input.componentId);
    }
  }
  return seen;
}

bool Job::isAtOrUpstream(const std::string& id, const Predicate& holds) const {
  const std::set<std::string> upstream = atOrUpstream(id);
  return any([&](const std::string& bolt, const ComponentTraits& traits) {
    return upstream.contains(bolt) && holds(bolt, traits);
  });
}

int Job::tasksOf(const std::string& id) const { return taskCount(*topology_.find(id), conf_); }

Duration Job::watermarkInterval() const {
  std::optional<Duration> shortest;
  for (const auto& [id, bolt] : topology_.bolts) {
    const auto* time = bolt.traits.find<marks::OnEventTime>();
    if (time != nullptr) shortest = std::min(time->watermarkInterval, shortest.value_or(Duration::max()));
  }
  return shortest.value_or(std::chrono::seconds(1));
}

bool Job::isStateful(const std::string& /*id*/, const ComponentTraits& traits) {
  return traits.has<marks::Stateful>() && !traits.has<marks::CommitsInTwoPhases>();
}

bool Job::isWindowed(const std::string& /*id*/, const ComponentTraits& traits) {
  return traits.has<marks::Windowed>();
}

bool Job::hasWindowsOnTheClock(const std::string& /*id*/, const ComponentTraits& traits) {
  const auto* window = traits.find<marks::Windowed>();
  if (window == nullptr || window->followsWindows || !window->settings.timestampField.empty()) return false;
  return window->settings.length->isTime || window->settings.slide.isTime;
}

}  // namespace teacup::testkit
