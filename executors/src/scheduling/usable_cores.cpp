#include "scheduling/usable_cores.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <thread>

namespace teacup {
namespace {

/// Version 2 of control groups has the quota and its period in one file, and version 1 in two. Where there is no
/// quota, they say "max" and -1.
std::optional<int> quotaIn(const std::filesystem::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<std::int64_t>((quota - 1) / period + 1, INT32_MAX));
}

}  // namespace

std::optional<int> cpuQuota(const std::filesystem::path& root) {
  std::optional<int> tightest;
  const auto consider = [&](const std::filesystem::path& group) {
    const std::optional<int> quota = quotaIn(group);
    if (quota && (!tightest || *quota < *tightest)) tightest = quota;
  };
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "number:controllers:path". Version 2 names no controllers.
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // A container may see its own group at the top, although the path is the host's.
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    consider(group);
    for (const std::filesystem::path& part : std::filesystem::path(path).relative_path()) {
      group /= part;
      consider(group);
    }
  }
  return tightest;
}

int usableCores() {
  cpu_set_t allowed;
  const bool isKnown = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const int cores =
      isKnown ? CPU_COUNT(&allowed) : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  static const std::optional<int> kQuota = cpuQuota("/");  // Reading it takes as long as starting a cluster.
  return std::min(cores, kQuota.value_or(cores));
}

}  // namespace teacup
