#pragma once

#include <filesystem>
#include <optional>

namespace teacup {

/// Returns how many threads the process can keep busy: the cores that it may run on, or fewer under a CPU quota.
int usableCores();

/// Returns the tightest CPU quota of the process's control group and of those above it, in cores and rounded up.
/// `root` is the folder that holds proc/ and sys/.
std::optional<int> cpuQuota(const std::filesystem::path& root);

}  // namespace teacup
