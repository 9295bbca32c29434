#include "transport/network.hpp"

#include "transport/gate_limits.hpp"

namespace teacup {

Network::Network(const TopologyLayout& layout, const Scheduler& scheduler) : layout_(layout) {
  const Pacing pacing = scheduler.pacing();
  if (pacing.chaining) chains_ = findChains(layout);
  const Gate::Limits common = commonGateLimits(layout);
  std::map<int, Gate::Limits> cycleLimits;
  for (const ComponentLayout& component : layout.components()) {
    if (component.stage.cycle < 0) continue;
    // A tree passes a cycle's gate once for each step round it.
    constexpr int kStepsRoundACycle = 16;
    Gate::Limits own = gateLimitsOf(layout, component, common);
    own.work = common.work / kStepsRoundACycle;
    const auto [sum, isFirst] = cycleLimits.try_emplace(component.stage.cycle, own);
    if (isFirst) continue;
    sum->second.tuples += own.tuples;
    sum->second.bytes += own.bytes;
  }
  for (const auto& [cycle, limits] : cycleLimits) cycles_.try_emplace(cycle, limits);
  for (const ComponentLayout& component : layout.components()) {
    Gate* cycle = component.stage.cycle >= 0 ? &cycles_.at(component.stage.cycle) : nullptr;
    const Gate::Limits limits = gateLimitsOf(layout, component, common);
    for (const int task : component.tasks) {
      mailboxes_.push_back(std::make_unique<Mailbox>(task, limits, cycle, scheduler));
    }
  }
}

// Both counts only grow, and settled never passes raised. So if the sum of all settled counts equals the sum of all
// raised counts read afterwards, every task was settled between the two passes. No counter is shared for this.
bool Network::quiet(const std::function<bool()>& meanwhile) const {
  std::uint64_t balance = 0;
  const std::size_t start = lastBusy_.load(std::memory_order_relaxed);
  for (std::size_t i = 0; i < mailboxes_.size(); ++i) {
    const std::size_t at = (start + i) % mailboxes_.size();
    const WorkSignal& signal = mailboxes_[at]->signal();
    const std::uint64_t settled = signal.settled();
    if (settled != signal.raised()) {
      if (at != start) lastBusy_.store(at, std::memory_order_relaxed);
      return false;
    }
    balance += settled;
  }
  if (meanwhile && !meanwhile()) return false;
  for (const auto& mailbox : mailboxes_) balance -= mailbox->signal().raised();
  return balance == 0;
}

}  // namespace teacup
