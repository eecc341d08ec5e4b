#include "threadpool/support/cores.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include "buffer/unique_fd.h"

namespace web {

namespace {

namespace fs = std::filesystem;

constexpr size_t kNoLimit = std::numeric_limits<size_t>::max();

// A control group (cgroup) may use `quota` microseconds of CPU time in each `period`.
// Version 2 has both numbers in one file, and version 1 has a file for each. A group with
// no limit has the quota "max" or -1.
size_t QuotaOfGroup(const fs::path& group) {
  long quota = 0;
  long period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  if (quota <= 0 || period <= 0) return kNoLimit;
  return static_cast<size_t>((quota + period - 1) / period);
}

// The quota of every group above ours limits us too. In a container, `top` may be our own
// group, and the folders that `group` names are then missing.
size_t SmallestQuotaOnPath(fs::path top, const fs::path& group) {
  size_t smallest = QuotaOfGroup(top);
  for (const fs::path& name : group.relative_path()) {
    top /= name;
    smallest = std::min(smallest, QuotaOfGroup(top));
  }
  return smallest;
}

}  // namespace

size_t QuotaInCores(const fs::path& root) {
  size_t smallest = kNoLimit;
  // Each line is like "4:cpu,cpuacct:/a/b" in version 1, or "0::/a/b" in version 2.
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number, controllers, group;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    const fs::path top = root / "sys/fs/cgroup" / controllers;
    smallest = std::min(smallest, SmallestQuotaOnPath(top, group));
  }
  return smallest;
}

size_t UsableCores() {
  cpu_set_t cores;
  Check(sched_getaffinity(0, sizeof cores, &cores), "sched_getaffinity");
  return std::min(static_cast<size_t>(CPU_COUNT(&cores)), QuotaInCores());
}

}  // namespace web
