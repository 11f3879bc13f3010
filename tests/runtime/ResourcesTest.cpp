// The limits of control groups, read from made-up file systems.
#include "runtime/Resources.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

using namespace lanewise;

namespace {

std::pair<uint64_t, uint64_t> limitsOf(const std::map<std::string, std::string> &files) {
  std::string pattern = testing::TempDir() + "lanewise-cgroups-XXXXXX";
  const std::filesystem::path root = mkdtemp(pattern.data());
  for (const auto &[name, text] : files) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const auto [cores, bytes] = readCgroupLimits(root.string());
  remove_all(root);
  return {cores, bytes};
}

using Limits = std::pair<uint64_t, uint64_t>;

TEST(Cgroups, TheTightestAncestorCountsAndAQuotaIsRoundedUp) {
  EXPECT_EQ(limitsOf({{"proc/self/cgroup", "0::/jobs/build"},
                      {"sys/fs/cgroup/jobs/build/cpu.max", "max 100000"},
                      {"sys/fs/cgroup/jobs/build/memory.max", "4096"},
                      {"sys/fs/cgroup/jobs/cpu.max", "250000 100000"},
                      {"sys/fs/cgroup/jobs/memory.max", "max"},
                      {"sys/fs/cgroup/other/cpu.max", "1000 100000"}}),
            Limits(3, 4096));
}

TEST(Cgroups, AContainerOfVersion1HasItsOwnGroupAtTheRoot) {
  EXPECT_EQ(limitsOf({{"proc/self/cgroup", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n0::/"},
                      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                      {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8192"}}),
            Limits(1, 8192));
}

TEST(Cgroups, WithoutAQuotaOrWithoutFilesThereIsNoLimit) {
  EXPECT_EQ(limitsOf({{"proc/self/cgroup", "4:cpu:/"},
                      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            Limits(UINT64_MAX, UINT64_MAX));
  EXPECT_EQ(limitsOf({}), Limits(UINT64_MAX, UINT64_MAX));
}

} // namespace
