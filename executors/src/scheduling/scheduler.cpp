#include "scheduling/scheduler.hpp"

#include <utility>

namespace teacup {
namespace {
thread_local Fiber* runningFiber = nullptr;
}

// Out of line, so that no caller keeps the variable's address while its fiber changes thread.
[[gnu::noinline]] Fiber* Fiber::current() { return runningFiber; }
[[gnu::noinline]] Fiber* Fiber::makeCurrent(Fiber* fiber) { return std::exchange(runningFiber, fiber); }

}  // namespace teacup
