#pragma once

#include "services/operator_runtime.hpp"

namespace teacup::detail {

/// For a bolt that works on several inputs at once, each in a fiber of the task's own.
class FiberService {
 public:
  /// Runs `body` in a fiber of the task, which counts as work in hand. It returns that fiber's number as soon as
  /// `body` waits or ends. `body` must catch all exceptions.
  virtual std::uint32_t launchFiber(std::size_t stackBytes, std::function<void()> body) = 0;
  /// The fiber no longer counts as work in hand. Its waits are cut short, and it is unwound if it keeps on waiting.
  virtual void cancelFiber(std::uint32_t number) = 0;
  /// How many cancelled fibers the task's earlier instances have left behind, still waiting.
  virtual std::size_t abandonedAfterCancel() const = 0;
  /// From the task's own call: resumes each of its fibers that can run now.
  virtual void runFibers() = 0;
  /// Waits until `done` or the deadline, or until the task is being stopped. The task's fibers run meanwhile.
  virtual void waitUntil(TimePoint deadline, const std::function<bool()>& done) = 0;
  /// The exception that is about to be thrown stems from that input, whichever the task is executing.
  virtual void blame(const Tuple& input) = 0;

 protected:
  ~FiberService() = default;
};

}  // namespace teacup::detail
