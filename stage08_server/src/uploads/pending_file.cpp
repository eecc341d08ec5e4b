#include "server/uploads/pending_file.h"

#include <fcntl.h>

#include "server/accounts/secrets.h"

namespace web {

namespace fs = std::filesystem;

PendingFile::PendingFile(const fs::path& scratch)
    : temporary_(scratch / (RandomToken() + ".pending")) {
  // A file made with O_TMPFILE has no name, so even kill -9 leaves nothing behind.
  int fd = open(scratch.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  is_named_ = fd < 0 && errno == EOPNOTSUPP;  // NFS cannot do that.
  if (is_named_) {
    fd = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  }
  file_.Reset(Check(fd, "cannot store files in " + scratch.string()));
}

PendingFile::~PendingFile() {
  if (is_named_) unlink(temporary_.c_str());
}

void PendingFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) throw std::system_error(errno, std::generic_category(), "write");
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void PendingFile::Commit(const fs::path& destination) {
  // Sync first. Otherwise a power cut could leave the new name on a file with no data.
  Check(fsync(file_.get()), "fsync");
  // Only rename() can replace a file, and it needs a name to start from.
  if (!is_named_) {
    const std::string self = "/proc/self/fd/" + std::to_string(file_.get());
    Check(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW),
          "link");
    is_named_ = true;
  }
  fs::rename(temporary_, destination);
  is_named_ = false;
  SyncFolder(destination.parent_path());
}

void PendingFile::Sweep(const fs::path& scratch) {
  // Another server may share the folder, so a recent file may still be in use.
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::days(1);
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch)) {
    std::error_code gone;
    if (entry.path().extension() == ".pending" &&
        entry.path().stem().string().size() == 32 &&
        entry.last_write_time(gone) < yesterday) {
      fs::remove(entry, gone);
    }
  }
}

UniqueFd OpenFolder(const fs::path& folder) {
  const int fd = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return UniqueFd(Check(fd, "open"));
}

void SyncFolder(const fs::path& folder) {
  Check(fsync(OpenFolder(folder).get()), "fsync");
}

}  // namespace web
