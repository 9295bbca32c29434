#include "guarantee.hpp"

#include "state/exactly_once/protocol.hpp"
#include "state/stateful_checks.hpp"
#include "state/task_state.hpp"

namespace teacup {

KeyValueState* stateToRewindFrom(const Config& conf, TopologyContext& context) {
  return isExactlyOnce(conf) ? &TaskState::opened(conf, context).user : nullptr;
}

ComponentTraits withStateIfExactlyOnce(ComponentTraits traits) {
  traits.passes.push_back(&kCheckpointWiring);
  traits.check = [own = traits.check](const Config& conf) {
    const std::string problem = isExactlyOnce(conf) ? problemWithProvider(conf) : "";
    return problem.empty() && own ? own(conf) : problem;
  };
  return traits;
}

bool startsFromCheckpoint(TopologyContext& context) { return TaskState::of(context).loadedTxid() >= 0; }

void requestCheckpoint(TopologyContext& context) {
  context.runtime().send(context.getComponentTasks(kCheckpointSpout).front(), {exactly_once::kHurry});
}

}  // namespace teacup
