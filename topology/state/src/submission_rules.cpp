#include "state/submission_rules.hpp"

#include <teacup/graph/validation.hpp>
#include <teacup/text.hpp>

#include "graph/stages.hpp"
#include "state/checkpoint_barrier.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"

namespace teacup {
namespace {

std::vector<std::string> obstaclesToExactlyOnce(const StormTopology& topology) {
  const std::map<std::string, Stage> stages = findStages(topology);
  std::vector<std::string> problems;
  bool anyState = false;
  for (const std::string& id : topology.componentIds()) {
    const ComponentTraits& traits = topology.find(id)->traits;
    if (traits.has<marks::Stateful>() || id == kCheckpointSpout) anyState = true;

    const bool isSource = !topology.bolts.contains(id) || traits.declaredAsSpout;
    if (isSource && !traits.has<marks::Rewinds>() && !isSystemId(id)) {
      problems.push_back(topology.label(id) +
                         " cannot go back to a checkpoint, which exactly once needs: make it a BaseStatefulSpout");
    }
    if (stages.at(id).cycle >= 0) {
      problems.push_back(topology.label(id) + " is in a cycle, which cannot be given exactly once");
    }
  }
  if (!anyState && problems.empty())
    problems.emplace_back("exactly once needs a stateful spout or bolt, and there is none");
  return problems;
}

}  // namespace

std::vector<std::string> findSubmissionProblems(std::string_view name, const Config& conf,
                                                const StormTopology& topology, bool withComponentChecks) {
  std::vector<std::string> problems = findProblems(name, conf, topology, withComponentChecks);
  for (const std::string& id : topology.componentIds()) {
    for (const keys::Key key : {keys::kGuarantee, keys::kDryRun}) {
      if (topology.find(id)->common.json_conf.get(key).isNull()) continue;
      problems.push_back(text::cat(topology.label(id), " sets ", key, ", which only a whole topology can have"));
    }
  }
  if (isExactlyOnce(conf)) std::ranges::move(obstaclesToExactlyOnce(topology), std::back_inserter(problems));
  return problems;
}

Coordination coordinationFor(const Config& conf) {
  if (!isExactlyOnce(conf)) return {};
  // A spout's wrapper takes part in checkpoints from the start, and opens the user's spout when it becomes active.
  return {.numbersRecords = true, .opensInactiveSpouts = true, .boltMessagesAreBookkeeping = true};
}

}  // namespace teacup
