#pragma once

#include <teacup/config/keys.hpp>

namespace teacup {

class KeyValueState;
class TopologyContext;

inline bool isExactlyOnce(const Config& conf) { return conf.get(keys::kGuarantee) == Value("exactly-once"); }

/// For a spout that can rewind but asks for no checkpoints of its own: its state under the guarantee of exactly
/// once, and otherwise null.
KeyValueState* stateToRewindFrom(const Config& conf, TopologyContext& context);

}  // namespace teacup
