#pragma once

#include <teacup/time.hpp>

namespace teacup {

/// Reads the cluster's clock inside a task, and the system's clock anywhere else.
TimePoint now();

/// Inside a task, waits on the cluster's clock without holding a thread. It returns early when the task is being
/// stopped, and a call that keeps on sleeping after that is unwound by an exception that is not a std::exception.
void sleep(Duration length);

}  // namespace teacup
