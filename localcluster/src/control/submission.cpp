#include "control/submission.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/limits.hpp>
#include <teacup/text.hpp>

#include <cmath>
#include <set>

#include "control/assignment.hpp"
#include "scheduling/usable_cores.hpp"
#include "state/state_storage.hpp"
#include "state/submission_rules.hpp"
#include "tasks/fault_injector.hpp"

namespace teacup {

void addAckersForThreads(Config& conf) {
  constexpr std::int64_t kThreadsForAnAcker = 4;
  if (!conf.get(keys::kAckers).isNull()) return;
  const std::int64_t given = conf.get(keys::kThreads, 0).asLong();
  const std::int64_t ackers = (given > 0 ? given : usableCores()) / kThreadsForAnAcker;
  if (ackers > keys::setting(conf, keys::kWorkers).asLong()) conf.put(keys::kAckers, ackers);
}

Config validateSubmission(const std::string& name, const ConfigLayers& layers, const Config& submitted,
                          const StormTopology& topology) {
  Config conf = layers.merge(topology.conf, submitted);
  chooseBarriers(topology, conf);
  std::vector<std::string> problems = findSubmissionProblems(name, conf, topology);
  if (conf.get(keys::kHotDeploy) == Value(true) && conf.get(keys::kUpgrade) == Value(true)) {
    problems.push_back(
        text::cat("the config asks for both ", keys::kHotDeploy, " and ", keys::kUpgrade, ": choose one"));
  }
  if (!problems.empty()) throw InvalidTopologyException(std::move(problems));

  const Log log(name, conf);
  std::set<std::string> given;
  for (const auto& entry : conf) given.insert(entry.first);
  for (const std::string& id : topology.componentIds()) {
    for (const auto& entry : topology.find(id)->common.json_conf) given.insert(entry.first);
  }
  for (const std::string& warning : keys::warningsAbout({given.begin(), given.end()})) {
    log.write(LogLevel::Warn, warning);
  }
  conf.put(keys::kName, name);
  return conf;
}

std::vector<Fault> faultsFor(const std::string& name, const StormTopology& topology,
                             const std::vector<Fault>& faults) {
  std::vector<Fault> meant;
  for (const Fault& fault : faults) {
    if (!FaultInjector::matches(fault.topology, name)) continue;
    if (std::isnan(fault.probability) || fault.probability < 0 || fault.probability > 1) {
      throw InvalidTopologyException("a fault's probability must be from 0 to 1");
    }
    for (const std::string& id : {fault.from, fault.to}) {
      if (id.empty() || topology.find(id) != nullptr) continue;
      throw InvalidTopologyException(text::cat("a fault names component ", text::quote(id), ", which topology ",
                                               text::quote(name), " lacks",
                                               text::didYouMean(id, topology.componentIds())));
    }
    if (FaultInjector::isOnEdge(fault) && !fault.from.empty() && !fault.to.empty() &&
        std::ranges::none_of(topology.find(fault.to)->common.inputs,
                             [&](const auto& input) { return input.first.componentId == fault.from; })) {
      throw InvalidTopologyException(text::cat("a fault names the edge from ", text::quote(fault.from), " to ",
                                               text::quote(fault.to), ", but there is none"));
    }
    meant.push_back(fault);
  }
  return meant;
}

UpgradeOptions upgradeOptionsOf(const Config& conf) {
  UpgradeOptions options;
  const Value workers = conf.get(keys::kUpgradeWorkers, ValueList());
  for (const Value& worker : workers.asList()) options.workers.emplace_back(worker.asString());
  options.component = conf.get(keys::kUpgradeComponent, "").asString();
  options.worker_num = static_cast<int>(conf.get(keys::kUpgradeWorkerCount, 0).asLong());
  return options;
}

void requireSameGraph(const TopologyLayout& running, const TopologyLayout& upgrade) {
  std::vector<std::string> problems;
  const auto differs = [&](const std::string& id, std::string_view how) {
    problems.push_back(text::cat("an upgrade cannot change the graph (use a hot deploy), but component ",
                                 text::quote(id), " ", how));
  };
  for (const ComponentLayout& before : running.components()) {
    const ComponentLayout* now = upgrade.find(before.id);
    if (now == nullptr) {
      differs(before.id, "is missing");
      continue;
    }
    if (now->role != before.role) differs(before.id, "is of another kind");
    if (now->tasks.size() != before.tasks.size()) {
      differs(before.id,
              text::cat("has ", text::count(now->tasks.size(), "task"), " instead of ", before.tasks.size()));
    }
    if (now->spec->common.streams != before.spec->common.streams) {
      differs(before.id, "declares other streams or fields");
    }
    if (now->spec->common.inputs != before.spec->common.inputs) differs(before.id, "has other inputs or groupings");
  }
  for (const keys::Key key : {keys::kGuarantee, keys::kBarriers}) {
    if (keys::setting(running.conf(), key) == keys::setting(upgrade.conf(), key)) continue;
    problems.push_back(text::cat("an upgrade cannot change ", key));
  }
  for (const ComponentLayout& now : upgrade.components()) {
    if (running.find(now.id) == nullptr) differs(now.id, "is new");
  }
  if (problems.empty() && !haveSameState(running, upgrade)) {
    problems.emplace_back("an upgrade cannot change what a component stores, such as its windows");
  }
  if (!problems.empty()) throw InvalidTopologyException(std::move(problems));
}

void checkRebalance(const TopologyLayout& layout, const RebalanceOptions& options) {
  if (options.num_workers) {
    if (const std::string problem = keys::problemWith(keys::kWorkers, *options.num_workers); !problem.empty()) {
      throw InvalidTopologyException(problem);
    }
  }
  const auto checkCounts = [&](const std::map<std::string, int>& counts, std::string_view noun) {
    for (const auto& [id, count] : counts) {
      if (layout.find(id) == nullptr) {
        throw InvalidTopologyException(text::cat("cannot rebalance component ", text::quote(id),
                                                 ", which does not exist",
                                                 text::didYouMean(id, layout.topology().componentIds())));
      }
      if (count < 1) {
        throw InvalidTopologyException(
            text::cat("component ", text::quote(id), " needs at least 1 ", noun, ", not ", count));
      }
    }
  };
  checkCounts(options.num_executors, "executor");
  checkCounts(options.num_tasks, "task");
}

std::shared_ptr<const TopologyLayout> withTasksOf(const RebalanceOptions& options, const TopologyLayout& layout) {
  StormTopology topology = layout.topology();
  for (const auto& [id, tasks] : options.num_tasks) {
    if (isSystemId(id))
      throw InvalidTopologyException(text::cat("the tasks of ", text::quote(id), " cannot be changed"));
    ComponentCommon& common = topology.find(id)->common;
    common.parallelism_hint = tasks;
    common.json_conf.put(keys::kTasks, tasks);
  }
  std::vector<std::string> problems =
      findSubmissionProblems(layout.conf().get(keys::kName).asString(), layout.conf(), topology);
  if (!problems.empty()) throw InvalidTopologyException(std::move(problems));
  return std::make_shared<const TopologyLayout>(layout.id(), std::move(topology), layout.conf());
}

void checkExecutorLimits(const TopologyLayout& layout, const std::map<std::string, int>& counts) {
  std::int64_t executors = 0;
  std::int64_t threads = 0;
  for (const ComponentLayout& component : layout.components()) {
    executors += executorCount(component, counts);
    if (component.hasOwnThreads()) threads += executorCount(component, counts);
  }
  const auto limit = [](std::int64_t asked, int most, std::string_view what) {
    if (asked > most) {
      throw InvalidTopologyException(
          text::cat("the rebalance asks for ", asked, " ", what, ", past the limit of ", most));
    }
  };
  limit(executors, limits::kExecutors, "executors");
  limit(threads, limits::kDedicatedThreads, "dedicated threads");
}

Duration drainLimit(std::optional<int> waitSeconds, const Config& conf) {
  if (waitSeconds.value_or(0) < 0) throw Error("wait_secs must not be negative");
  return std::chrono::seconds(waitSeconds ? *waitSeconds : keys::setting(conf, keys::kMessageTimeout).asLong());
}

}  // namespace teacup
