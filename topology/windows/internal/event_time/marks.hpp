#pragma once

#include <teacup/graph/wiring_pass.hpp>

namespace teacup {

extern const WiringPass kWatermarkWiring;

// What a bolt's traits can say about its part in event time.
namespace marks {

/// The bolt needs watermarks for the times in one field of its inputs.
struct OnEventTime {
  std::string field;
  Duration watermarkInterval;
};

/// The bolt's output stems from no single input, so event time starts afresh there, as it does at a spout.
struct StartsEventTime {};

}  // namespace marks
}  // namespace teacup
