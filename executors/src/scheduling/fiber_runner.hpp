#pragma once

#include "scheduling/driven_fiber.hpp"
#include "scheduling/scheduler.hpp"

namespace teacup {

/// Runs the turns of one Fiber in a boost::fibers::fiber. It is what the two schedulers share.
class FiberRunner final : private FiberOwner {
 public:
  FiberRunner(Fiber& fiber, const FiberOptions& options, TakeTurn takeTurn);
  FiberRunner(const FiberRunner&) = delete;
  FiberRunner& operator=(const FiberRunner&) = delete;

  /// Runs it on this thread until it has to pause. Returns nothing once it has ended.
  std::optional<Pause> run();
  /// Only the fiber itself calls this.
  void park(Pause pause);

 private:
  void onReady() override { fiber_.wake(); }
  FiberOwner* adopt(const std::shared_ptr<DrivenFiber>& child) override;

  std::shared_ptr<DrivenFiber> makeDriven();
  void takeTurns();
  /// Returns for how long the wait goes on, or nothing if the fiber can run.
  std::optional<TimePoint> serveWait();

  Fiber& fiber_;
  BoostWaits* waits_;
  std::size_t stackBytes_;
  TakeTurn takeTurn_;
  std::shared_ptr<DrivenFiber> driven_;
  std::optional<Pause> pause_;
  bool waitsInBoost_ = false;
};

}  // namespace teacup
