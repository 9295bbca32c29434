#pragma once

#include <teacup/graph/wiring_pass.hpp>

namespace teacup {

extern const WiringPass kCheckpointWiring;

// What a component's traits can say about its part in checkpoints.
namespace marks {

/// It has checkpointed state of the user's, under any guarantee.
struct Stateful {};

/// Its operator keeps entries of its own beside the user's, such as windows or timers.
struct KeepsRuntimeState {
  bool onlyExactlyOnce = false;
};

/// A spout that goes back to a checkpoint, as the guarantee of exactly once needs.
struct Rewinds {};

/// A sink whose output becomes visible with each checkpoint.
struct CommitsInTwoPhases {};

/// A connector's sink that writes outside the process, unless the run is a dry run.
struct WritesOutside {};

/// A system spout that stores something. If the topology takes no checkpoints, it opens the state provider.
struct UsesStorage {};

}  // namespace marks
}  // namespace teacup
