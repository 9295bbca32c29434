#pragma once

#include <string_view>

namespace teacup {

/// Call it before a thread runs user code. It has the thread report a call of exit(), and gives a CrashReporter a
/// stack to work on.
void watchThisThread();
/// Returns whether user code on one of this thread's fibers has called exit().
bool isExitingFromAFiber();
/// Prints what the running task has done, and aborts.
[[noreturn]] void abortNamingTheTask(std::string_view action);

}  // namespace teacup
