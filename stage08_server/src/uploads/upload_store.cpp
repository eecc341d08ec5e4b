#include "server/uploads/upload_store.h"

#include <fcntl.h>

#include "http/http_error.h"
#include "server/accounts/support/names.h"
#include "server/uploads/pending_file.h"
#include "server/uploads/support/disk.h"

namespace web {

namespace fs = std::filesystem;

namespace {

class Upload : public BodySink {
 public:
  Upload(const fs::path& store, fs::path destination, UploadStore::LastCheck last_check)
      : file_(store),
        destination_(std::move(destination)),
        last_check_(std::move(last_check)) {}

  void Write(std::string_view piece) override { file_.Write(piece); }

  Response Finish() override {
    const UniqueFd lock = LockFolder(destination_.parent_path());
    if (last_check_) last_check_();
    const bool replaces = fs::exists(destination_);
    file_.Commit(destination_);
    return {replaces ? 204 : 201};
  }

 private:
  PendingFile file_;
  const fs::path destination_;
  const UploadStore::LastCheck last_check_;
};

}  // namespace

// Task 5 [UploadNames]: accept any name that stays inside the user's folder.
fs::path UploadStore::PathOf(const User& user, const std::string& name) const {
  if (name.empty() || name.size() > 255 || name == "." || name == ".." ||
      name.find('/') != std::string::npos || !IsPrintable(name)) {
    throw HttpError(
        422, "A file's name needs 1 to 255 bytes of printable text, and no slash.");
  }
  return folder_ / user.folder / name;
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
                                              LastCheck last_check) const {
  return std::make_unique<Upload>(folder_, PathOf(user, name), std::move(last_check));
}

bool UploadStore::Remove(const User& user, const std::string& name,
                         const LastCheck& last_check) const {
  const fs::path path = PathOf(user, name);
  if (!fs::exists(path)) return false;
  const UniqueFd lock = LockFolder(path.parent_path());
  if (last_check) last_check();
  const bool removed = fs::remove(path);
  SyncFolder(lock);
  return removed;
}

}  // namespace web
