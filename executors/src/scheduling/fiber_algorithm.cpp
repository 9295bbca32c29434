#include "scheduling/fiber_algorithm.hpp"

#include <boost/fiber/operations.hpp>

#include <unistd.h>

#include <future>
#include <thread>

#include "scheduling/keep_forever.hpp"

namespace teacup {
namespace {

using boost::fibers::context;

thread_local FiberAlgorithm* installedAlgorithm = nullptr;
thread_local bool threadHasEnded = false;

/// Boost.Fiber lets no thread end while a fiber waits on it, and it delivers each wake to the waiter's thread. So
/// abandoned fibers go to one thread that never ends, and never runs them.
class AbandonedFibers {
 public:
  static AbandonedFibers& get() {
    static auto* const kOnly = new AbandonedFibers();
    return *kOnly;
  }
  /// Call it on the fiber's present thread. The fiber must be ready.
  void take(context& fiber) {
    const std::scoped_lock lock(mutex_);
    fiber.detach();
    keeper_->attach(&fiber);
  }

 private:
  AbandonedFibers() {
    std::thread([this] {
      started_.set_value(context::active());
      while (true) ::pause();
    }).detach();
    keeper_ = started_.get_future().get();
  }

  std::promise<context*> started_;
  std::mutex mutex_;
  context* keeper_;
};

bool isDispatcher(const context* fiber) { return fiber->is_context(boost::fibers::type::dispatcher_context); }

}  // namespace

/// It is made after Boost.Fiber's objects for the thread, and so is destroyed before them.
struct FiberAlgorithm::ThreadEnd {
  ~ThreadEnd() {
    if (installedAlgorithm != nullptr) installedAlgorithm->prepareForThreadEnd();
    threadHasEnded = true;
  }
};

FiberThread& FiberThread::current() { return FiberAlgorithm::current(); }
bool FiberThread::hasEnded() { return threadHasEnded; }

// Out of line, so that no caller keeps the variable's address while its fiber changes thread.
[[gnu::noinline]] FiberAlgorithm* FiberAlgorithm::find() { return installedAlgorithm; }

[[gnu::noinline]] FiberAlgorithm& FiberAlgorithm::current() {
  if (installedAlgorithm == nullptr) [[unlikely]] {
    boost::fibers::use_scheduling_algorithm<FiberAlgorithm>();
    thread_local const ThreadEnd end;
  }
  return *installedAlgorithm;
}

FiberAlgorithm::FiberAlgorithm() : picked_(context::active()) { installedAlgorithm = this; }

FiberAlgorithm::~FiberAlgorithm() {
  installedAlgorithm = nullptr;
  const std::scoped_lock noCallerOfNotify(mutex_);
}

// This is a yield, and not a plain suspension, because Boost.Fiber then calls awakened() for the driver on the
// target's stack.
void FiberAlgorithm::switchTo(Context& target) {
  target_ = &target;
  boost::this_fiber::yield();
}

void FiberAlgorithm::runDispatcher() {
  const auto place = std::ranges::find_if(others_, isDispatcher);
  Context& dispatcher = **place;
  others_.erase(place);
  hasNotice_ = false;
  dispatcherCaller_ = context::active();
  hasDispatcherAnswered_ = false;
  switchTo(dispatcher);
}

FiberThread::Time FiberAlgorithm::nextPoll() const {
  const bool hasOthersToRun = others_.size() > 1 && DrivenFiber::current() == nullptr;
  return hasNotice_.load() || isDeadlineStale_ || hasOthersToRun ? Time::min() : deadline_;
}

void FiberAlgorithm::poll() {
  if (others_.size() > 1 && DrivenFiber::current() == nullptr) boost::this_fiber::yield();
  runDispatcher();
}

FiberAlgorithm::Context* FiberAlgorithm::pick_next() noexcept {
  Context* next = chooseNext();
  if (next != nullptr) picked_ = next;
  return next;
}

FiberAlgorithm::Context* FiberAlgorithm::chooseNext() {
  if (target_ != nullptr) {
    expectsDriver_ = true;
    return std::exchange(target_, nullptr);
  }
  // The dispatcher tells its deadline only when it hears that nothing is ready.
  if (dispatcherCaller_ != nullptr) {
    if (!hasDispatcherAnswered_) return nullptr;
    return std::exchange(dispatcherCaller_, nullptr);
  }
  if (DrivenFiber* running = DrivenFiber::current()) {
    noteLeaving(*running);
    return running->driver_;
  }
  isDeadlineStale_ = true;
  if (others_.empty()) return nullptr;
  Context* first = others_.front();
  others_.pop_front();
  return first;
}

// A fiber that yields looks like one that waits, until awakened() is called for it a moment later.
void FiberAlgorithm::noteLeaving(DrivenFiber& fiber) {
  fiber.onLeaving();
  if (fiber.state_.load(std::memory_order_relaxed) != DrivenFiber::State::Running) return;
  fiber.state_ = DrivenFiber::State::Waiting;
  waiting_.insert(&fiber);
  isDeadlineStale_ = true;
}

void FiberAlgorithm::awakened(Context* context, FiberProperties& properties) noexcept {
  const bool isNew = !properties.isKnown;
  properties.isKnown = true;
  if (isRegistering_) return;
  if (expectsDriver_) {
    expectsDriver_ = false;
    if (dispatcherCaller_ == nullptr) DrivenFiber::current()->onEntered();
    return;
  }
  if (launching_ != nullptr) {
    properties.driven = launching_->shared_from_this();
    launching_->context_ = context;
    launching_ = nullptr;
    context->detach();
    return;
  }
  if (Context::active() != picked_) noteDirectLaunch();

  DrivenFiber* running = DrivenFiber::current();
  const bool isLaunchedByDriven = isNew && context->is_context(boost::fibers::type::worker_context) &&
                                  running != nullptr && running->context_ == picked_;
  if (isLaunchedByDriven) offerToParent(*running, *context, properties);
  if (properties.driven) {
    onDrivenAwakened(*properties.driven);
  } else {
    others_.push_back(context);
  }
}

void FiberAlgorithm::offerToParent(DrivenFiber& parent, Context& context, FiberProperties& properties) {
  auto child = std::make_shared<DrivenFiber>(context);
  child->state_ = DrivenFiber::State::Running;
  child->owner_ = parent.owner_->adopt(child);
  if (child->owner_ != nullptr) properties.driven = std::move(child);
}

// The new fiber is already running, in place of the one that has launched it.
void FiberAlgorithm::noteDirectLaunch() {
  Context* launcher = picked_;
  picked_ = context::active();
  isRegistering_ = true;
  static_cast<algorithm&>(*this).awakened(picked_);  // This gives it its properties.
  isRegistering_ = false;

  DrivenFiber* parent = DrivenFiber::current();
  if (parent == nullptr || parent->context_ != launcher) return;
  FiberProperties& ofChild = properties(picked_);
  offerToParent(*parent, *picked_, ofChild);
  if (!ofChild.driven) return;
  noteLeaving(*parent);
  ofChild.driven->takeOverFrom(*parent);
}

void FiberAlgorithm::onDrivenAwakened(DrivenFiber& fiber) {
  switch (fiber.state_.load(std::memory_order_relaxed)) {
    case DrivenFiber::State::Parked: fiber.context_->detach(); return;
    case DrivenFiber::State::Ended: return;  // It is abandoned, and a wake was already under way.
    default: break;
  }
  waiting_.erase(&fiber);
  isDeadlineStale_ |= deadline_ != Time::max();
  fiber.context_->detach();
  fiber.becomeReady(isDispatcher(picked_));
}

// Only a fiber that is ready may be detached, so it is scheduled first. That also ends its timed wait.
void FiberAlgorithm::release(DrivenFiber& fiber) {
  if (!waiting_.contains(&fiber)) return;
  AbandonedFibers& abandoned = AbandonedFibers::get();
  runDispatcher();
  if (waiting_.erase(&fiber) == 0) return;
  fiber.state_ = DrivenFiber::State::Ended;
  context::active()->schedule(fiber.context_);
  abandoned.take(*fiber.context_);
  isDeadlineStale_ = true;
}

// On exit() from a fiber, Boost.Fiber would destroy the thread's scheduler under the running fiber. So the fiber is
// suspended from a spare stack, and its driver then jumps back here. Boost takes this for the thread's main fiber.
void FiberAlgorithm::prepareForThreadEnd() {
  if (DrivenFiber::current() != nullptr) {
    auto driver = boost::context::callcc([this](boost::context::continuation&& exiting) {
      exiting_ = std::move(exiting);
      context::active()->suspend();
      return boost::context::continuation();
    });
    keepForever(std::make_shared<boost::context::continuation>(std::move(driver)));
  }
  while (!waiting_.empty()) release(**waiting_.begin());
}

void FiberAlgorithm::passOnExit() {
  if (!exiting_) [[likely]] {
    return;
  }
  if (DrivenFiber::current() != nullptr) context::active()->suspend();
  exiting_.resume();
}

void FiberAlgorithm::suspend_until(const Time& deadline) noexcept {
  if (dispatcherCaller_ == nullptr) {
    waitForNotice(deadline);
    hasNotice_ = false;
    return;
  }
  deadline_ = deadline;
  isDeadlineStale_ = false;
  hasDispatcherAnswered_ = true;
}

void FiberAlgorithm::waitForNotice(Time deadline) {
  if (deadline == Time::min()) return;
  std::unique_lock lock(mutex_);
  const auto hasNotice = [this] { return hasNotice_.load(); };
  if (deadline == Time::max()) {
    noticed_.wait(lock, hasNotice);
  } else {
    noticed_.wait_until(lock, deadline, hasNotice);
  }
}

void FiberAlgorithm::notify() noexcept {
  const std::scoped_lock lock(mutex_);
  hasNotice_ = true;
  noticed_.notify_one();
  if (bell_) bell_();
}

void FiberAlgorithm::setBell(std::function<void()> bell) {
  const std::scoped_lock lock(mutex_);
  bell_ = std::move(bell);
}

}  // namespace teacup
