#include "scheduling/fiber_context.hpp"

#include <cxxabi.h>

#include <utility>

#include "sanitizers.hpp"

namespace teacup {
namespace {

thread_local const FiberStack* runningStack = nullptr;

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

FiberContext::FiberContext(std::size_t stackBytes, std::function<void()> body)
    : body_(std::move(body)), stack_(stackBytes) {}

const FiberStack* FiberContext::currentStack() { return runningStack; }

boost::context::continuation FiberContext::enter() {
  return boost::context::callcc(
      std::allocator_arg, LentStack{&*stack_}, [this](boost::context::continuation&& host) {
        TEACUP_ASAN(__sanitizer_finish_switch_fiber(nullptr, &hostStack_, &hostStackSize_);)
        host_ = std::move(host);
        body_();
        body_ = nullptr;
        TEACUP_ASAN(__sanitizer_start_switch_fiber(&fakeStack_, hostStack_, hostStackSize_);)
        return std::move(host_);
      });
}

// Exception state belongs to the thread: without this, fibers that suspend inside `catch` rethrow each other's.
void FiberContext::swapExceptionState() {
  std::swap(*reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals()), exceptions_);
}

bool FiberContext::resume() {
  const FiberStack* outer = std::exchange(runningStack, &*stack_);
  swapExceptionState();
  TEACUP_ASAN(void* hostFakeStack = nullptr;
              __sanitizer_start_switch_fiber(&hostFakeStack, stack_->bottom(), stack_->size());)
  TEACUP_TSAN(void* caller = __tsan_get_current_fiber(); if (!fiber_) tsanFiber_ = __tsan_create_fiber(0);
              __tsan_switch_to_fiber(tsanFiber_, 0);)
  fiber_ = fiber_ ? fiber_.resume() : enter();
  TEACUP_TSAN(__tsan_switch_to_fiber(caller, 0); if (!fiber_) __tsan_destroy_fiber(tsanFiber_);)
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(hostFakeStack, nullptr, nullptr);)
  swapExceptionState();
  runningStack = outer;
  if (!fiber_) stack_.reset();
  return stack_.has_value();
}

void FiberContext::suspend() {
  TEACUP_ASAN(__sanitizer_start_switch_fiber(&fakeStack_, hostStack_, hostStackSize_);)
  host_ = host_.resume();
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(fakeStack_, &hostStack_, &hostStackSize_);)
}

}  // namespace teacup
