#include "server/uploads/pending_file.h"

#include <fcntl.h>

#include "server/accounts/secrets.h"
#include "server/uploads/support/disk.h"

namespace web {

PendingFile::PendingFile(const std::filesystem::path& folder)
    : temporary_(folder / (RandomToken() + ".pending")) {
  // A file made with O_TMPFILE has no name, so even kill -9 leaves nothing behind.
  int fd = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  is_named_ = fd < 0 && errno == EOPNOTSUPP;  // NFS has no O_TMPFILE.
  if (is_named_) {
    fd = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  }
  CheckWrite(fd, "cannot create a file");
  file_.Reset(fd);
}

PendingFile::~PendingFile() {
  if (is_named_) unlink(temporary_.c_str());
}

void PendingFile::Write(std::string_view bytes) {
  RequireRoom(temporary_.parent_path(), bytes.size());
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    bytes.remove_prefix(CheckWrite(written, "write"));
  }
}

void PendingFile::Commit(const std::filesystem::path& destination) {
  // Open this now, because nothing may fail after the rename.
  const UniqueFd folder = OpenFolder(destination.parent_path());
  // Sync first. Otherwise a power cut could leave the new name on a file with no data.
  CheckWrite(fsync(file_.get()), "fsync");
  // Only rename() can replace a file, and it needs a name to start from.
  if (!is_named_) {
    const std::string self = "/proc/self/fd/" + std::to_string(file_.get());
    const char* const name = temporary_.c_str();
    CheckWrite(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW), "link");
    is_named_ = true;
  }
  CheckWrite(rename(temporary_.c_str(), destination.c_str()), "rename");
  is_named_ = false;
  SyncFolder(folder);
}

}  // namespace web
