#pragma once

#include <teacup/graph/wiring_pass.hpp>

namespace teacup {

extern const WiringPass kBatchWiring;

// What a component's traits can say about its part in batches.
namespace marks {

/// It emits batches, and tells the bolts after it where each ends.
struct BatchSpout {};

/// It is told when a batch has ended.
struct BatchBolt {};

}  // namespace marks
}  // namespace teacup
