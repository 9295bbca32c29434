#include "executors/src/transport/network.hpp"

#include <teacup/config/keys.hpp>

namespace teacup {

Network::Network(const TopologyLayout& layout) : layout_(layout) {
  const auto capacityOf = [](const ComponentLayout& component) {
    return keys::setting(*component.conf, keys::kReceiveBuffer).asLong();
  };
  std::map<int, std::int64_t> cycleCapacities;
  for (const ComponentLayout& component : layout.components()) {
    if (component.stage.cycle >= 0) cycleCapacities[component.stage.cycle] += capacityOf(component);
  }
  for (const auto& [cycle, capacity] : cycleCapacities) cycles_.try_emplace(cycle, capacity);
  for (const ComponentLayout& component : layout.components()) {
    Gate* cycle = component.stage.cycle >= 0 ? &cycles_.at(component.stage.cycle) : nullptr;
    const std::int64_t capacity = capacityOf(component);
    for (std::size_t i = 0; i < component.tasks.size(); ++i)
      mailboxes_.push_back(std::make_unique<Mailbox>(capacity, cycle));
  }
}

// Both counts only grow, and settled never passes rung. So if the sum of all settled counts equals the sum of all
// rung counts read afterwards, every task was settled between the two passes. No counter is shared for this.
bool Network::quiet(const std::function<bool()>& meanwhile) const {
  std::uint64_t balance = 0;
  const std::size_t start = lastBusy_.load(std::memory_order_relaxed);
  for (std::size_t i = 0; i < mailboxes_.size(); ++i) {
    const std::size_t at = (start + i) % mailboxes_.size();
    const Doorbell& doorbell = mailboxes_[at]->doorbell();
    const std::uint64_t settled = doorbell.settled();
    if (settled != doorbell.rung()) {
      if (at != start) lastBusy_.store(at, std::memory_order_relaxed);
      return false;
    }
    balance += settled;
  }
  if (meanwhile && !meanwhile()) return false;
  for (const auto& mailbox : mailboxes_) balance -= mailbox->doorbell().rung();
  return balance == 0;
}

}  // namespace teacup
