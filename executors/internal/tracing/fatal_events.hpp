#pragma once

#include <string_view>

namespace teacup {

/// Before a thread runs user code: has it report a call of exit(), and gives a CrashReporter a stack to work on.
void watchThisThread();
/// Whether user code on one of this thread's fibers has called exit().
bool isExitingFromAFiber();
/// Prints what the running task has done, and aborts.
[[noreturn]] void abortNamingTheTask(std::string_view deed);

}  // namespace teacup
