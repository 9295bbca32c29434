#include "transport/gate_limits.hpp"

#include <teacup/config/keys.hpp>

namespace teacup {

Gate::Limits commonGateLimits(const TopologyLayout& layout) {
  Gate::Limits limits{.tuples = 0, .bytes = 0};
  std::optional<Duration> timeout;
  for (const ComponentLayout& component : layout.components()) {
    if (component.role == ComponentLayout::Role::Bolt) {
      limits.stages = std::max(limits.stages, component.stage.depth + 1);
    }
    if (component.role != ComponentLayout::Role::Spout ||
        !keys::setting(*component.conf, keys::kEnableTimeouts).asBool()) {
      continue;
    }
    const Duration own = std::chrono::seconds(keys::setting(*component.conf, keys::kMessageTimeout).asLong());
    timeout = std::min(timeout.value_or(own), own);
  }
  // The limit is so low that a tree which meets every stage's queue full has still used only a quarter of its
  // timeout.
  if (timeout && layout.find(kAckerComponent) != nullptr) limits.work = *timeout / (4 * limits.stages);
  return limits;
}

Gate::Limits gateLimitsOf(const TopologyLayout& layout, const ComponentLayout& component, Gate::Limits common) {
  Gate::Limits limits = common;
  limits.tuples = keys::setting(*component.conf, keys::kReceiveBuffer).asLong();
  limits.bytes = keys::setting(*component.conf, keys::kQueueSize).asLong() << 10;
  std::int64_t senders = 0;
  for (const auto& input : component.spec->common.inputs) {
    senders += std::ssize(layout.find(input.first.componentId)->tasks);
  }
  limits.senders = std::max<std::int64_t>(1, senders);
  // In a cycle, the cycle's gate minds the work.
  if (component.role != ComponentLayout::Role::Bolt || component.stage.cycle >= 0) limits.work = {};
  return limits;
}

}  // namespace teacup
