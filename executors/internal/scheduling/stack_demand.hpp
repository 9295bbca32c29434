#pragma once

#include <cstdint>
#include <string>

namespace teacup {

/// Some stacks, of fibers or of threads.
struct StackDemand {
  std::int64_t stacks = 0;
  std::int64_t bytes = 0;

  /// Returns why the process has no room for them, or "". To find that out by making them would leave the tasks
  /// that are running without memory meanwhile. Only the mappings of `freedStacks` count as room, since their
  /// addresses may be kept for later fibers.
  std::string obstacle(std::int64_t freedStacks = 0) const;
};

}  // namespace teacup
