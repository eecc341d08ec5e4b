#include "log/support/disk_space.h"

#include <algorithm>

namespace web {

uint64_t DiskReserve(uint64_t capacity) {
  constexpr uint64_t kLargestReserve = uint64_t{256} * 1024 * 1024;
  return std::min(capacity / 4, kLargestReserve);
}

bool IsDiskNearlyFull(const std::filesystem::path& folder, uint64_t more_bytes) {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(folder, error);
  // A file system without a limit, such as ramfs, reports a capacity of 0.
  if (error || disk.capacity == 0) return false;
  if (more_bytes > disk.available) return true;
  return disk.available - more_bytes < DiskReserve(disk.capacity);
}

}  // namespace web
