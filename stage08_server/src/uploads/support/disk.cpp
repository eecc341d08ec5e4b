#include "server/uploads/support/disk.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <chrono>

#include "http/http_error.h"
#include "log/logger.h"
#include "log/support/disk_space.h"

namespace web {

namespace fs = std::filesystem;

namespace {

constexpr const char* kNoRoom = "The server's disk does not have room for this file.";

// Most disks also limit the number of files, and many tiny uploads reach that limit
// first.
bool HasFewInodesLeft(const fs::path& folder) {
  constexpr uint64_t kLargestReserve = 4096;
  struct statvfs disk {};
  if (statvfs(folder.c_str(), &disk) != 0) return false;
  // With no limit, f_files is 0, and so is the reserve.
  return disk.f_favail < std::min<uint64_t>(disk.f_files / 4, kLargestReserve);
}

}  // namespace

ssize_t CheckWrite(ssize_t result, const char* what) {
  if (result >= 0) return result;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) throw HttpError(507, kNoRoom);
  throw std::system_error(errno, std::generic_category(), what);
}

void RequireRoom(const fs::path& folder, uint64_t bytes) {
  if (IsDiskNearlyFull(folder, bytes) || HasFewInodesLeft(folder)) {
    throw HttpError(507, kNoRoom);
  }
}

UniqueFd OpenFolder(const fs::path& folder) {
  const int fd = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return UniqueFd(Check(fd, "cannot open a folder"));
}

UniqueFd LockFolder(const fs::path& folder) {
  const int made = mkdir(folder.c_str(), 0700);
  if (made == 0 || errno != EEXIST) CheckWrite(made, "mkdir");
  // Even if it existed: the thread that made it may not have synced it yet.
  SyncFolder(OpenFolder(folder.parent_path()));
  UniqueFd fd = OpenFolder(folder);
  Check(flock(fd.get(), LOCK_EX), "flock");
  return fd;
}

void SyncFolder(const UniqueFd& folder) {
  if (fsync(folder.get()) == 0) return;
  // Some file systems, such as a VirtualBox shared folder, cannot sync a folder at all.
  if (errno == EINVAL || errno == EOPNOTSUPP || errno == ENOSYS) return;
  const std::string cause = std::generic_category().message(errno);
  LOG_ERROR("cannot sync an upload folder, so a power cut may undo a change: {}", cause);
}

void RemoveOldPendingFiles(const fs::path& folder) {
  // Another server may share the folder, so a recent file may still be in use.
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::days(1);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::error_code ignored;  // That server may have removed the file just now.
    if (entry.path().extension() == ".pending" &&
        entry.path().stem().string().size() == 32 &&
        entry.last_write_time(ignored) < yesterday) {
      fs::remove(entry, ignored);
    }
  }
}

}  // namespace web
