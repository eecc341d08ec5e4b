// The log and the uploads can fill a disk, and a database on a full disk can neither run
// nor start again. So both stop writing while only a reserve of free space is left.
// Any thread may call these.
#pragma once

#include <cstdint>
#include <filesystem>

namespace web {

// The free bytes to keep on a disk of `capacity` bytes: a quarter of a small disk, and
// 256 MiB of any other.
uint64_t DiskReserve(uint64_t capacity);

// Whether writing `more_bytes` in `folder` would leave its disk with less than the
// reserve. False if the system cannot tell: the write itself then reports what is wrong.
// It costs one system call.
bool IsDiskNearlyFull(const std::filesystem::path& folder, uint64_t more_bytes = 0);

}  // namespace web
