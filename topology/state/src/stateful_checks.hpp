#pragma once

#include "graph/wiring.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"
#include "state/rescaling.hpp"
#include "state/state_location.hpp"

namespace teacup {

/// The traits of a component, once it has checkpointed state.
inline ComponentTraits withState(ComponentTraits traits, IStateful::Rescaler rescaler) {
  traits.marks.emplace_back(marks::Stateful());
  if (rescaler != nullptr) traits.marks.emplace_back(marks::HasRescaler());
  if (!traits.has<marks::UserTable>()) {
    traits.marks.emplace_back(
        marks::UserTable{{"entries of its own", [rescaler](Rescaling& table) { followGroups(table, rescaler); }}});
  }
  if (traits.holdsInputs.empty()) traits.holdsInputs = "until a checkpoint passes its ack on";
  traits.passes.push_back(&kCheckpointWiring);
  traits.check = [own = traits.check, isSpout = traits.has<marks::Rewinds>()](const Config& conf) -> std::string {
    if (std::string problem = problemWithProvider(conf); !problem.empty()) return problem;
    if (!usesBarriers(conf) && !isSpout &&
        keys::setting(conf, keys::kCheckpointInterval).asLong() >=
            keys::setting(conf, keys::kMessageTimeout).asLong() * 1000) {
      return "its inputs are acked at checkpoints, so topology.state.checkpoint.interval.ms must be below the "
             "message timeout";
    }
    const std::string problem = usesBarriers(conf) ? "" : needsAckers(conf);
    return problem.empty() && own ? own(conf) : problem;
  };
  return traits;
}

}  // namespace teacup
