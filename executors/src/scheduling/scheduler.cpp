#include "executors/src/scheduling/scheduler.hpp"

#include <utility>

namespace teacup {
namespace {
thread_local Strand* runningStrand = nullptr;
}

// Out of line, so that no caller keeps the variable's address while its fiber changes thread.
[[gnu::noinline]] Strand* Strand::current() { return runningStrand; }
[[gnu::noinline]] Strand* Strand::makeCurrent(Strand* strand) { return std::exchange(runningStrand, strand); }

}  // namespace teacup
