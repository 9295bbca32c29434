#include "scheduling/driven_fiber.hpp"

#include <boost/fiber/fiber.hpp>
#include <boost/fiber/fss.hpp>
#include <boost/fiber/operations.hpp>
#include <boost/version.hpp>

#include <cxxabi.h>

#include <utility>

#include "sanitizers.hpp"
#include "scheduling/fiber_algorithm.hpp"
#include "scheduling/keep_forever.hpp"

namespace teacup {
namespace {

thread_local DrivenFiber* runningDrivenFiber = nullptr;

/// A StackAllocator for a stack that has another owner.
struct LentStack {
  boost::context::stack_context allocate() const {
    boost::context::stack_context context;
    context.sp = stack->bottom() + stack->size();
    context.size = stack->size();
    return context;
  }
  static void deallocate(boost::context::stack_context& /*context*/) {}

  const FiberStack* stack;
};

}  // namespace

// These are out of line, so that no caller keeps the address of a thread's variable while its fiber changes thread.
[[gnu::noinline]] DrivenFiber* DrivenFiber::current() { return runningDrivenFiber; }
[[gnu::noinline]] DrivenFiber* DrivenFiber::makeCurrent(DrivenFiber* fiber) {
  return std::exchange(runningDrivenFiber, fiber);
}
[[gnu::noinline]] ExceptionState ExceptionState::ofThisThread() {
  return *reinterpret_cast<const ExceptionState*>(abi::__cxa_get_globals());
}
[[gnu::noinline]] ExceptionState ExceptionState::install() const {
  return std::exchange(*reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals()), *this);
}

const FiberStack* DrivenFiber::currentStack() {
  const DrivenFiber* running = current();
  return running != nullptr ? running->stack_.get() : nullptr;
}

bool DrivenFiber::canChangeThread() { return BOOST_VERSION < 108'800; }

DrivenFiber::DrivenFiber(FiberOwner& owner, std::unique_ptr<FiberStack> stack, std::function<void()> body)
    : owner_(&owner), stack_(std::move(stack)), body_(std::move(body)), isEndWatched_(true) {}

void DrivenFiber::launch() {
  stack_->forgetFrames();
  FiberAlgorithm::current().expectLaunch(*this);
  // Boost visits the new stack once. That frame outlives this thread's, so it must not be on the sanitizer's heap.
  TEACUP_ASAN(void* fakeStack = nullptr; const void* bottom = nullptr; std::size_t size = 0;
              startSwitch(&fakeStack);)
  boost::fibers::fiber fiber(std::allocator_arg, LentStack{stack_.get()}, [this] {
    body_();
    state_ = State::Ended;
  });
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
              __sanitizer_start_switch_fiber(nullptr, bottom, size);
              __sanitizer_finish_switch_fiber(fakeStack, nullptr, nullptr);)
  fiber.detach();
}

DrivenFiber::State DrivenFiber::resume() {
  FiberAlgorithm& algorithm = FiberAlgorithm::current();
  // Any fiber may free one of user code's, so for the thread sanitizer those are part of their driver.
  TEACUP_TSAN(void* tsanDriver = __tsan_get_current_fiber();
              if (stack_ && tsanFiber_ == nullptr) tsanFiber_ = __tsan_create_fiber(0);
              if (stack_) __tsan_switch_to_fiber(tsanFiber_, 0);)
  if (context_ == nullptr) launch();
  DrivenFiber* outer = makeCurrent(this);
  enter();
  // That is another fiber than this one if this one has launched it with launch::dispatch.
  DrivenFiber* last = makeCurrent(outer);
  algorithm.passOnExit();

  std::shared_ptr<DrivenFiber> ended;
  if (last->state_.load() == State::Ended) {
    ended = last->shared_from_this();
    ended->context_ = nullptr;
    algorithm.runDispatcher();
  }
  const State state = state_.load();
  TEACUP_TSAN(if (stack_) __tsan_switch_to_fiber(tsanDriver, 0);
              if (stack_ && state == State::Ended) __tsan_destroy_fiber(std::exchange(tsanFiber_, nullptr));)
  if (ended) ended->owner_->onEnded();
  return state;
}

// Exception state belongs to the thread: without this, fibers that wait inside `catch` rethrow each other's.
void DrivenFiber::enter() {
  driver_ = boost::fibers::context::active();
  driver_->attach(context_);
  state_.store(State::Running, std::memory_order_relaxed);
  const ExceptionState ofDriver = exceptions_.install();
  TEACUP_ASAN(void* fakeStack = nullptr; startSwitch(&fakeStack);)
  FiberAlgorithm::current().switchTo(*context_);
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(fakeStack, nullptr, nullptr);)
  ofDriver.install();
}

// The size of a stack of user code's is unknown, but its context lies at its top, which is the end that matters.
void DrivenFiber::startSwitch([[maybe_unused]] void** savedFakeStack) const {
  TEACUP_ASAN(const std::size_t size = stack_ ? stack_->size() : boost::context::stack_traits::default_size();
              const char* bottom = stack_ ? stack_->bottom() : reinterpret_cast<const char*>(context_) - size;
              __sanitizer_start_switch_fiber(savedFakeStack, bottom, size);)
}

void DrivenFiber::onEntered() {
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(fakeStack_, &driverStack_, &driverStackSize_);)
  watchEnd();
}

void DrivenFiber::onLeaving() {
  exceptions_ = ExceptionState::ofThisThread();
  TEACUP_ASAN(__sanitizer_start_switch_fiber(&fakeStack_, driverStack_, driverStackSize_);)
}

void DrivenFiber::takeOverFrom(DrivenFiber& parent) {
  driver_ = parent.driver_;
  driverStack_ = parent.driverStack_;
  driverStackSize_ = parent.driverStackSize_;
  ExceptionState().install();
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr); startSwitch(nullptr);
              __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);)
  makeCurrent(this);
  watchEnd();
}

// Boost.Fiber has no notice of a fiber's end but the cleanup of its fiber-specific storage.
void DrivenFiber::watchEnd() {
  if (isEndWatched_) return;
  isEndWatched_ = true;
  static auto* const kEnding =
      new boost::fibers::fiber_specific_ptr<DrivenFiber>([](DrivenFiber* fiber) { fiber->state_ = State::Ended; });
  kEnding->reset(this);
}

// Boost gets no exception state to save, since it would write that back to the old thread if the fiber moves.
void DrivenFiber::park() {
  const ExceptionState own = ExceptionState().install();
  current()->state_.store(State::Parked, std::memory_order_relaxed);
  boost::this_fiber::yield();
  own.install();
}

void DrivenFiber::becomeReady(bool fromOutside) {
  const std::scoped_lock lock(mutex_);
  hasOutsideWake_ |= fromOutside;
  state_ = State::Ready;
  if (owner_ != nullptr) owner_->onReady();
}

bool DrivenFiber::takeOutsideWake() { return std::exchange(hasOutsideWake_, false); }

void DrivenFiber::abandon() {
  {
    const std::scoped_lock lock(mutex_);
    owner_ = nullptr;
  }
  if (context_ == nullptr) return;  // It has never run.
  if (FiberAlgorithm* algorithm = FiberAlgorithm::find()) algorithm->release(*this);
  if (stack_) stack_->retire();
  keepForever(shared_from_this());
  TEACUP_TSAN(if (tsanFiber_ != nullptr) __tsan_destroy_fiber(tsanFiber_);)
}

}  // namespace teacup
