#include "scheduling/fiber_context.hpp"

#include <boost/fiber/context.hpp>
#include <boost/fiber/protected_fixedsize_stack.hpp>

#include <cxxabi.h>

#include "sanitizers.hpp"

namespace teacup {

class FiberContext::StackAllocator : public boost::fibers::protected_fixedsize_stack {
 public:
  StackAllocator(std::size_t bytes, Stack& bounds) : basic_protected_fixedsize_stack(bytes), bounds_(&bounds) {}
  boost::context::stack_context allocate() {
    const boost::context::stack_context stack = basic_protected_fixedsize_stack::allocate();
    *bounds_ = {static_cast<const char*>(stack.sp) - stack.size, stack.size};
    return stack;
  }

 private:
  Stack* bounds_;
};

FiberContext::FiberContext(std::size_t stackBytes, std::function<void()> body) : body_(std::move(body)) {
  TEACUP_TSAN(void* caller = __tsan_get_current_fiber(); tsanFiber_ = __tsan_create_fiber(0);
              __tsan_switch_to_fiber(tsanFiber_, 0);)
  // Boost enters the new stack here already. Its first frame must not come from the caller's fake stack, which
  // AddressSanitizer leaves alone during a switch; so this counts as one, from the caller's stack to the same.
  TEACUP_ASAN(void* fake = nullptr; Stack own; __sanitizer_start_switch_fiber(&fake, nullptr, 0);)
  context_ =
      boost::fibers::make_worker_context(boost::fibers::launch::post, StackAllocator(stackBytes, stack_), [this] {
        run();
      }).detach();
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(fake, &own.bottom, &own.size);)
  TEACUP_ASAN(__sanitizer_start_switch_fiber(&fake, own.bottom, own.size);)
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(fake, nullptr, nullptr);)
  TEACUP_TSAN(__tsan_switch_to_fiber(caller, 0);)
}

void FiberContext::run() {
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(nullptr, &hostStack_.bottom, &hostStack_.size);)
  body_();
  body_ = nullptr;
  finished_ = true;
  TEACUP_ASAN(__sanitizer_start_switch_fiber(nullptr, hostStack_.bottom, hostStack_.size);)
  host_->resume();
}

// Exception state belongs to the thread: without this, fibers that suspend inside `catch` rethrow each other's.
void FiberContext::swapExceptionState() {
  std::swap(*reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals()), exceptions_);
}

bool FiberContext::resume() {
  host_ = boost::fibers::context::active();
  host_->attach(context_);
  swapExceptionState();
  TEACUP_ASAN(void* hostFakeStack = nullptr;
              __sanitizer_start_switch_fiber(&hostFakeStack, stack_.bottom, stack_.size);)
  TEACUP_TSAN(void* caller = __tsan_get_current_fiber(); __tsan_switch_to_fiber(tsanFiber_, 0);)
  context_->resume();
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(hostFakeStack, nullptr, nullptr);)
  if (finished_) retire();
  TEACUP_TSAN(__tsan_switch_to_fiber(caller, 0); if (finished_) __tsan_destroy_fiber(tsanFiber_);)
  swapExceptionState();
  if (!finished_) context_->detach();
  return !finished_;
}

void FiberContext::suspend() {
  TEACUP_ASAN(__sanitizer_start_switch_fiber(&fakeStack_, hostStack_.bottom, hostStack_.size);)
  host_->resume();
  TEACUP_ASAN(__sanitizer_finish_switch_fiber(fakeStack_, &hostStack_.bottom, &hostStack_.size);)
}

// A context ends through the thread's own ready queue. The yield lets Boost's dispatcher drop its reference.
void FiberContext::retire() {
  context_->resume(host_);
  host_->yield();
  intrusive_ptr_release(context_);
}

}  // namespace teacup
