#pragma once

#include "control/assignment.hpp"

namespace teacup {

/// A controller publishes this about its topology, for any thread to read.
struct TopologyView {
  /// This has the code and config of the latest submission or completed upgrade.
  std::shared_ptr<const TopologyLayout> code;
  /// It is null until the topology has started, and once it has gone.
  std::shared_ptr<TopologyRuntime> runtime = {};
  Assignment assignment = {};
  std::size_t wantedWorkers = 0;
  std::vector<bool> upgradedWorkers = {};
  std::vector<TopologyStatus> statuses = {};
  TimePoint startedAt = {};
  bool complete = false;
  bool gone = false;

  std::exception_ptr failure = {};

  bool lacksSlots() const { return assignment.slots.size() < wantedWorkers; }
};

}  // namespace teacup
