#include "state/submission_rules.hpp"

#include <teacup/graph/validation.hpp>
#include <teacup/text.hpp>

#include "graph/stages.hpp"
#include "state/checkpoint_barrier.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"
#include "state/state_location.hpp"

namespace teacup {
namespace {

std::vector<std::string> obstaclesToBarriers(const StormTopology& topology, const std::string& wish) {
  const std::map<std::string, Stage> stages = findStages(topology);
  std::vector<std::string> problems;
  bool anyState = false;
  for (const std::string& id : topology.componentIds()) {
    const ComponentTraits& traits = topology.find(id)->traits;
    if (traits.has<marks::Stateful>() || id == kCheckpointSpout) anyState = true;

    if (topology.isSource(id) && !traits.has<marks::Rewinds>() && !isSystemId(id)) {
      problems.push_back(topology.label(id) + " cannot go back to a checkpoint, which " + wish +
                         " needs: make it a BaseStatefulSpout");
    }
    if (stages.at(id).cycle >= 0) {
      problems.push_back(topology.label(id) + " is in a cycle, which cannot be given " + wish);
    }
  }
  if (!anyState && problems.empty())
    problems.push_back(wish + " needs a stateful spout or bolt, and there is none");
  return problems;
}

}  // namespace

void chooseBarriers(const StormTopology& topology, Config& conf) {
  if (isExactlyOnce(conf) || !conf.get(keys::kBarriers).isNull()) return;
  const auto gainsFromBarriers = [](const ComponentSpecs::value_type& bolt) {
    const ComponentTraits& traits = bolt.second.traits;
    const auto* state = traits.find<marks::KeepsRuntimeState>();
    const bool storesWindows = state != nullptr && state->onlyWithBarriers;
    return storesWindows || traits.has<marks::PrefersBarriers>();
  };
  if (std::ranges::none_of(topology.bolts, gainsFromBarriers)) return;

  bool needsLastingState = false;
  for (const auto& [id, spout] : topology.spouts) {
    if (isSystemId(id)) continue;
    const auto* mark = spout.traits.find<marks::NeedsNoTrees>();
    if (mark == nullptr) return;
    needsLastingState |= mark->commitsPosition;
  }
  if (!obstaclesToBarriers(topology, "").empty()) return;

  Config withBarriers = conf;
  withBarriers.put(keys::kBarriers, true);
  if (needsLastingState && (!problemWithProvider(conf).empty() || !locateState(topology, withBarriers).provider))
    return;
  conf = std::move(withBarriers);
}

std::vector<std::string> findSubmissionProblems(std::string_view name, const Config& conf,
                                                const StormTopology& topology, bool withComponentChecks) {
  std::vector<std::string> problems = findProblems(name, conf, topology, withComponentChecks);
  for (const std::string& id : topology.componentIds()) {
    for (const keys::Key key : {keys::kGuarantee, keys::kBarriers, keys::kDryRun}) {
      if (topology.find(id)->common.json_conf.get(key).isNull()) continue;
      problems.push_back(text::cat(topology.label(id), " sets ", key, ", which only a whole topology can have"));
    }
  }
  if (usesBarriers(conf)) {
    const std::string wish(isExactlyOnce(conf) ? "exactly once" : keys::kBarriers);
    std::ranges::move(obstaclesToBarriers(topology, wish), std::back_inserter(problems));
  }
  return problems;
}

Coordination coordinationFor(const Config& conf) {
  if (!usesBarriers(conf)) return {};
  // A spout's wrapper takes part in checkpoints from the start, and opens the user's spout when it becomes active.
  return {.numbersRecords = true, .opensInactiveSpouts = true, .boltMessagesAreBookkeeping = true};
}

}  // namespace teacup
