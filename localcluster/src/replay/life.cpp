#include "replay/life.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "replay/scripted_spout.hpp"
#include "state/state_storage.hpp"

namespace teacup {
namespace {

using TaskCounts = std::map<std::string, int>;

/// All that a life has said by the end of one of its runs.
struct LifeSoFar {
  void take(const LifeStep& step) {
    const std::string& id = step.source.componentId;
    if (step.kind == LifeStep::Kind::Tasks) tasks[id] = static_cast<int>(step.number);
    if (step.kind == LifeStep::Kind::Pause) {
      pauses[id] += std::chrono::milliseconds(step.number);
      pausesOfRun += std::chrono::milliseconds(step.number);
    }
    if (step.kind == LifeStep::Kind::Record) {
      scripts[id].lines.push_back({step.source.streamId, step.values, pauses[id]});
      pauses.erase(id);
    }
  }
  void beginRun() {
    for (auto& [id, script] : scripts) script.alreadyEmitted = script.lines.size();
    pausesOfRun = {};
  }

  std::map<std::string, SpoutScript> scripts;
  TaskCounts tasks;
  /// These come before each spout's next record.
  std::map<std::string, Duration> pauses;
  Duration pausesOfRun{};
};

StormTopology topologyOfRun(StormTopology topology, const LifeSoFar& life, bool finishes) {
  for (const auto& [id, lines] : life.scripts) {
    const auto spout = topology.spouts.find(id);
    if (spout == topology.spouts.end()) continue;  // Only the other version has it.
    SpoutScript script = lines;
    script.finishes = finishes;
    mockSpout(spout->second, std::move(script));
  }
  for (const auto& [id, tasks] : life.tasks) {
    const auto bolt = topology.bolts.find(id);
    if (bolt == topology.bolts.end()) continue;
    bolt->second.common.parallelism_hint = tasks;
    bolt->second.common.json_conf.put(keys::kTasks, tasks);
  }
  return topology;
}

void playRun(LocalCluster& cluster, const std::string& name, bool finishes, Duration pauses) {
  // The stop falls between two checkpoints.
  constexpr std::chrono::milliseconds kTimeBeforeStop{150};
  try {
    if (finishes) {
      cluster.awaitCompletion(name);
    } else {
      cluster.advanceClusterTime(pauses + kTimeBeforeStop);
      cluster.waitForIdle();
    }
  } catch (...) {
    cluster.killTopology(name, {.wait_secs = 0});
    throw;
  }
  const std::size_t failures = cluster.failureCount();
  cluster.killTopology(name);
  if (cluster.failureCount() != failures) throw Error("a component threw while the job was being stopped");
}

/// Returns why the stored state does not fit the topology, or "".
std::string whyStateIsRefused(const StormTopology& topology, const Config& conf) {
  try {
    checkStoredState(topology, conf);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string describeStep(const LifeStep& step, bool namesSources) {
  const std::string component = text::quote(step.source.componentId);
  switch (step.kind) {
    case LifeStep::Kind::Record: return step.values.toString(80) + (namesSources ? " from " + component : "");
    case LifeStep::Kind::Pause: return text::cat(component, " pauses for ", step.number, " ms");
    case LifeStep::Kind::Tasks:
      return text::cat(component, " has ", text::count(static_cast<std::size_t>(step.number), "task"));
    case LifeStep::Kind::NewRun:
      return step.upgrades ? "the input ends, and the new version is run"
                           : "the input ends, and the job is run again";
    case LifeStep::Kind::Restart:
      return step.upgrades ? "the job is stopped, and the new version is started"
                           : "the job is stopped and started again";
  }
  return "";
}

}  // namespace

MockedSources recordsOf(const Life& life, MockedSources sources) {
  for (auto& entry : sources.tuples) entry.second.clear();
  for (const LifeStep& step : life) {
    if (step.kind == LifeStep::Kind::Record) sources.tuples[step.source].push_back(step.values);
  }
  return sources;
}

std::string describe(const Life& life) {
  const bool namesSources = recordsOf(life, {}).tuples.size() > 1;
  std::vector<std::string> steps;
  steps.reserve(life.size());
  for (const LifeStep& step : life) steps.push_back(describeStep(step, namesSources));
  return text::join(steps, "; ");
}

StormTopology LifePlayer::playUpToLastRun(LocalCluster& cluster, const Life& life) {
  LifeSoFar soFar;
  for (const auto& entry : sources.tuples)
    soFar.scripts[entry.first.componentId].replaysFailed = sources.replayFailed;
  bool isOldVersion = oldVersion && std::ranges::any_of(life, &LifeStep::upgrades);
  TaskCounts tasksOfLastRun;
  std::optional<Config> confOfLastRun;

  const auto nextRun = [&](bool finishes) {
    const StormTopology& version = isOldVersion ? *oldVersion : topology;
    if (confOfLastRun && soFar.tasks != tasksOfLastRun) {
      std::string refusal = whyStateIsRefused(topologyOfRun(version, soFar, finishes), *confOfLastRun);
      if (!refusal.empty()) {
        refusals.push_back(std::move(refusal));
        soFar.tasks = tasksOfLastRun;
      }
    }
    tasksOfLastRun = soFar.tasks;
    beforeEachRun(isOldVersion);
    return topologyOfRun(version, soFar, finishes);
  };
  for (const LifeStep& step : life) {
    soFar.take(step);
    if (!step.endsRun()) continue;
    const bool finishes = step.kind == LifeStep::Kind::NewRun;
    cluster.submitTopology(name, conf, nextRun(finishes));
    confOfLastRun = cluster.getTopologyInfo(name).conf;
    playRun(cluster, name, finishes, soFar.pausesOfRun);
    soFar.beginRun();
    if (step.upgrades) isOldVersion = false;
  }
  return nextRun(true);
}

}  // namespace teacup
