#include "server/uploads/upload_store.h"

#include <fcntl.h>
#include <sys/file.h>

#include "http/http_error.h"
#include "server/accounts/support/names.h"
#include "server/uploads/pending_file.h"

namespace web {

namespace fs = std::filesystem;

namespace {

// Passes on the error that is being handled, as 507 if it means that there is no room.
[[noreturn]] void RethrowForClient(const std::system_error& error) {
  const int code = error.code().value();
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) {
    throw HttpError(507, "The server's disk is full.");
  }
  throw;
}

// Makes `folder` if it is missing, and locks it until the result is destroyed.
UniqueFd MakeAndLock(const fs::path& folder) {
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), "mkdir");
  }
  SyncFolder(folder.parent_path());
  UniqueFd fd = OpenFolder(folder);
  Check(flock(fd.get(), LOCK_EX), "flock");
  return fd;
}

class Upload : public BodySink {
 public:
  Upload(const fs::path& store, fs::path destination, std::function<void()> last_check)
      : file_(store),
        destination_(std::move(destination)),
        last_check_(std::move(last_check)) {}

  void Write(std::string_view piece) override try {
    file_.Write(piece);
  } catch (const std::system_error& error) {
    RethrowForClient(error);
  }

  Response Finish() override try {
    const UniqueFd lock = MakeAndLock(destination_.parent_path());
    if (last_check_) last_check_();
    const bool replaces = fs::exists(destination_);
    file_.Commit(destination_);
    return {replaces ? 204 : 201};
  } catch (const std::system_error& error) {
    RethrowForClient(error);
  }

 private:
  PendingFile file_;
  const fs::path destination_;
  const std::function<void()> last_check_;
};

}  // namespace

UploadStore::UploadStore(fs::path folder) : folder_(std::move(folder)) {
  fs::create_directories(folder_);
  Check(access(folder_.c_str(), W_OK), "cannot store files in " + folder_.string());
  PendingFile::Sweep(folder_);
}

// Task 5 [UploadNames]: accept any name that stays inside the user's folder.
fs::path UploadStore::PathOf(const User& user, const std::string& name) const {
  if (name.empty() || name.size() > 255 || name == "." || name == ".." ||
      name.find('/') != std::string::npos || !IsPrintable(name)) {
    throw HttpError(
        422, "A file's name needs 1 to 255 bytes of printable text, and no slash.");
  }
  return folder_ / user.folder / name;
}

std::map<std::string, uint64_t> UploadStore::List(const User& user) const {
  std::map<std::string, uint64_t> files;
  if (!fs::exists(folder_ / user.folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / user.folder)) {
    std::error_code just_deleted;
    const uint64_t size = entry.file_size(just_deleted);
    if (!just_deleted) files[entry.path().filename()] = size;
  }
  return files;
}

std::optional<File> UploadStore::Open(const User& user, const std::string& name) const {
  const fs::path path = PathOf(user, name);
  UniqueFd fd(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  if (!fd && errno == ENOENT) return std::nullopt;
  Check(fd.get(), "cannot open an upload");
  struct stat info {};
  Check(fstat(fd.get(), &info), "fstat");
  return File(std::move(fd), info, "application/octet-stream", FileAccess::kSendfile);
}

std::unique_ptr<BodySink> UploadStore::Create(const User& user, const std::string& name,
                                              std::function<void()> last_check) const
    try {
  return std::make_unique<Upload>(folder_, PathOf(user, name), std::move(last_check));
} catch (const std::system_error& error) {
  RethrowForClient(error);
}

bool UploadStore::Remove(const User& user, const std::string& name) const {
  if (!fs::remove(PathOf(user, name))) return false;
  SyncFolder(folder_ / user.folder);
  return true;
}

}  // namespace web
