#pragma once

#include "graph/layout.hpp"
#include "routing/chains.hpp"
#include "transport/mailbox.hpp"

namespace teacup {

/// The mailboxes of one topology. They outlive restarts and rebalances, so no edge is ever rewired.
class Network {
 public:
  Network(const TopologyLayout& layout, const Scheduler& scheduler);

  const TopologyLayout& layout() const { return layout_; }
  Mailbox& mailbox(int task) const { return *mailboxes_[static_cast<std::size_t>(task - 1)]; }
  /// Returns null unless the task is in a chain.
  const ChainLink* chainLink(int task) const {
    const auto found = chains_.find(task);
    return found != chains_.end() ? &found->second : nullptr;
  }

  /// Returns whether there was a moment during this call at which no task had work. `meanwhile` is tested at that
  /// moment.
  bool quiet(const std::function<bool()>& meanwhile = {}) const;

 private:
  const TopologyLayout& layout_;
  std::map<int, ChainLink> chains_;
  std::map<int, Gate> cycles_;
  std::vector<std::unique_ptr<Mailbox>> mailboxes_;
  mutable std::atomic<std::size_t> lastBusy_{0};  // This is only a hint of where to start looking.
};

}  // namespace teacup
