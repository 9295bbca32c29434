#include "scheduling/usable_cores.hpp"

#include <gtest/gtest.h>

#include <unistd.h>

#include <fstream>
#include <map>

namespace teacup {
namespace {

std::optional<int> quotaWith(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root =
      std::filesystem::temp_directory_path() / ("teacup-cgroup-" + std::to_string(::getpid()));
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << content;
  }
  const std::optional<int> quota = cpuQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, OfAContainerIsRoundedUp) {
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "250000 100000\n"}}), 3);
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "10000 100000\n"}}), 1);
}

TEST(CpuQuota, IsTheTightestOnTheWayToTheProcesssGroup) {
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "0::/pods/a:b/job\n"},
                       {"sys/fs/cgroup/pods/cpu.max", "800000 100000\n"},
                       {"sys/fs/cgroup/pods/a:b/cpu.max", "200000 100000\n"},
                       {"sys/fs/cgroup/pods/a:b/job/cpu.max", "max 100000\n"},
                       {"sys/fs/cgroup/other/cpu.max", "100000 100000\n"}}),
            2);
}

TEST(CpuQuota, IsReadFromVersion1Too) {
  const auto version1 = [](const char* quota) {
    return quotaWith({{"proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n"},
                      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota},
                      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  };
  EXPECT_EQ(version1("400000\n"), 4);
  EXPECT_EQ(version1("-1\n"), std::nullopt);
}

TEST(CpuQuota, IsEmptyWithoutOne) {
  EXPECT_EQ(quotaWith({}), std::nullopt);
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}), std::nullopt);
}

}  // namespace
}  // namespace teacup
