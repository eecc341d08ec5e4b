#include "threadpool/support/cores.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <cstdint>

#include "support/background.h"
#include "support/temp_dir.h"

namespace web {
namespace {

TEST(UsableCores, CountsOnlyThoseThatWeMayRunOn) {
  Background pinned("counting does not block", [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    return UsableCores();
  });
  EXPECT_EQ(pinned.Result(), 1U);
}

// The files are laid out as cgroups(7) describes them.
class CpuQuota : public testing::Test {
 protected:
  void SetVersion1(const std::string& group, const std::string& quota) {
    root.Write("sys/fs/cgroup/" + group + "/cpu.cfs_quota_us", quota + "\n");
    root.Write("sys/fs/cgroup/" + group + "/cpu.cfs_period_us", "100000\n");
  }
  void SetVersion2(const std::string& group, const std::string& quota) {
    root.Write("sys/fs/cgroup/" + group + "/cpu.max", quota + " 100000\n");
  }
  size_t QuotaIn(std::string_view groups) {
    root.Write("proc/self/cgroup", groups);
    return QuotaInCores(root.path());
  }

  TempDir root;
};

TEST_F(CpuQuota, IsRoundedUpToWholeCores) {
  for (const auto& [quota, cores] :
       {std::pair{"1000", 1U}, {"100000", 1U}, {"150000", 2U}, {"1600000", 16U}}) {
    SetVersion2(".", quota);
    EXPECT_EQ(QuotaIn("0::/\n"), cores) << quota;
  }
}

TEST_F(CpuQuota, IsTheSmallestOfOurGroupAndThoseAboveIt) {
  SetVersion2("pod", "300000");
  SetVersion2("pod/a:b", "800000");
  SetVersion2("pod/a:b/server", "max");
  SetVersion2("other", "100000");
  EXPECT_EQ(QuotaIn("0::/pod/a:b/server\n"), 3U);
}

TEST_F(CpuQuota, IsReadFromVersion1BesideOtherControllers) {
  SetVersion1("cpu,cpuacct", "-1");
  SetVersion1("cpu,cpuacct/job", "250000");
  EXPECT_EQ(QuotaIn("5:cpuset:/\n4:cpu,cpuacct:/job\n1:name=systemd:/a\n0::/a\n"), 3U);
}

TEST_F(CpuQuota, IsFoundInAContainerThatSeesOnlyItsOwnGroup) {
  SetVersion1("cpu", "200000");
  EXPECT_EQ(QuotaIn("2:cpu:/docker/0123abcd\n"), 2U);
}

TEST_F(CpuQuota, IsNoLimitIfThereIsNoneOrItCannotBeRead) {
  EXPECT_EQ(QuotaInCores(root.path()), SIZE_MAX);
  SetVersion1("cpu", "-1");
  SetVersion2(".", "max");
  EXPECT_EQ(QuotaIn("1:cpu:/\n0::/\n"), SIZE_MAX);
}

}  // namespace
}  // namespace web
