#pragma once

#include <teacup/time.hpp>

namespace teacup {

/// Inside a task, the clock of its cluster; anywhere else, the system's.
TimePoint now();

/// Inside a task, waits on the cluster's clock without holding a thread. It returns early when the task is being
/// stopped, and a call that keeps on sleeping after that is unwound by an exception that is not a std::exception.
void sleep(Duration length);

}  // namespace teacup
