#include "scheduling/fiber_runner.hpp"

namespace teacup {

FiberRunner::FiberRunner(Fiber& fiber, const FiberOptions& options, TakeTurn takeTurn)
    : fiber_(fiber),
      waits_(options.waits),
      stackBytes_(options.stackBytes),
      takeTurn_(std::move(takeTurn)),
      driven_(makeDriven()) {}

std::shared_ptr<DrivenFiber> FiberRunner::makeDriven() {
  FiberOwner& owner = *this;
  return std::make_shared<DrivenFiber>(owner, std::make_unique<FiberStack>(stackBytes_), [this] { takeTurns(); });
}

void FiberRunner::takeTurns() {
  while (true) {
    pause_ = takeTurn_();
    if (!pause_) break;
    // The fiber then ends here, and the next turn has a new one on the same stack.
    if (pause_->resume == Resume::Anywhere && !DrivenFiber::canChangeThread()) return;
    DrivenFiber::park();
  }
  takeTurn_ = nullptr;
}

void FiberRunner::park(Pause pause) {
  pause_ = pause;
  DrivenFiber::park();
}

FiberOwner* FiberRunner::adopt(const std::shared_ptr<DrivenFiber>& child) {
  return waits_ != nullptr ? waits_->adopt(child) : nullptr;
}

std::optional<TimePoint> FiberRunner::serveWait() {
  if (waits_ == nullptr) return driven_->isReady() ? std::nullopt : std::optional(kNever);
  const BoostWaits::Verdict verdict = waits_->whileWaiting(*driven_);
  if (verdict.abandons) {
    driven_->abandon();
    driven_ = makeDriven();
  }
  return verdict.waitsUntil;
}

std::optional<Pause> FiberRunner::run() {
  if (waitsInBoost_) {
    if (const std::optional<TimePoint> until = serveWait()) return Pause{*until, Resume::OnThisThread};
  }
  const DrivenFiber::State state = driven_->resume();
  waitsInBoost_ = state == DrivenFiber::State::Waiting || state == DrivenFiber::State::Ready;
  if (waitsInBoost_) return Pause{waits_ != nullptr ? waits_->beginWait() : kNever, Resume::OnThisThread};
  if (!pause_) driven_.reset();
  return pause_;
}

}  // namespace teacup
