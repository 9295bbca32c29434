#pragma once

#include <sys/types.h>

namespace teacup {

/// Returns whether a process and its descendants can do nothing until more comes through the pipe that `pipe` is an
/// end of: some thread reads from it, and each other waits, without a time limit, for a lock or a child. Returns
/// false where the system does not say.
bool isBlockedOnPipe(pid_t process, int pipe);

}  // namespace teacup
