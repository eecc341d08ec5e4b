#include "http/support/files/document_root.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <algorithm>

#include "http/http_error.h"
#include "http/support/files/open_beneath.h"

namespace web {

namespace fs = std::filesystem;

namespace {

// Names such as .git, .env and .. are not for visitors. /.well-known is (RFC 8615).
bool HasDotName(std::string_view path) {
  const size_t start = path.starts_with("/.well-known/") ? 1 : 0;
  return path.find("/.", start) != std::string_view::npos;
}

}  // namespace

DocumentRoot::DocumentRoot(const fs::path& folder, const std::vector<fs::path>& hidden)
    : folder_(fs::absolute(folder)) {
  const UniqueFd root(open((folder_ + "/.").c_str(), O_RDONLY | O_CLOEXEC));
  Check(root.get(), "cannot serve the folder " + folder_);
  // OpenByName() is safe if the root's path has no link and overlaps no hidden path.
  const std::string name = fs::path(folder_).lexically_normal() / "";
  can_open_by_name_ = name == (fs::canonical(folder_) / "").string();
  for (const fs::path& path : hidden) {
    const std::string real = fs::weakly_canonical(fs::absolute(path)) / "";
    hidden_.push_back(real);
    if (real.starts_with(name) || name.starts_with(real)) can_open_by_name_ = false;
  }
}

std::optional<DocumentRoot::Entry> DocumentRoot::Open(const std::string& path) const {
  if (!path.starts_with('/') || HasDotName(path)) return std::nullopt;
  Entry entry{can_open_by_name_ ? OpenByName(path) : OpenWithEveryCheck(path), {}};
  if (!entry.fd) return std::nullopt;

  // Ask the descriptor, not the path: by now the path may name something else.
  Check(fstat(entry.fd.get(), &entry.info), "fstat");
  if (S_ISDIR(entry.info.st_mode)) return entry;
  if (!S_ISREG(entry.info.st_mode)) throw HttpError(403, "That is not a regular file.");
  if (!(entry.info.st_mode & S_IROTH)) {
    throw HttpError(403,
                    "The file is not readable by others (chmod o+r makes it public).");
  }
  return entry;
}

bool DocumentRoot::HasFile(const std::string& path) const {
  std::error_code missing;
  return fs::is_regular_file(folder_ + path, missing);
}

UniqueFd DocumentRoot::OpenWithEveryCheck(const std::string& path) const {
  UniqueFd fd = OpenBeneath(folder_, path);
  if (fd && IsHidden(fd)) fd.Reset();
  return fd;
}

// The fast path: one system call for a path of any depth. With no link and no ".." on the
// way, a file is where its name says: beneath the root, and so in no hidden place.
UniqueFd DocumentRoot::OpenByName(const std::string& path) const {
  const open_how how{.flags = kOpenFileFlags, .mode = 0, .resolve = RESOLVE_NO_SYMLINKS};
  const std::string name = folder_ + path;
  UniqueFd fd(
      static_cast<int>(syscall(SYS_openat2, AT_FDCWD, name.c_str(), &how, sizeof how)));
  if (fd || errno == ENOENT) return fd;
  // The path may have a link, or this system may not allow openat2().
  return OpenWithEveryCheck(path);
}

bool DocumentRoot::IsHidden(const UniqueFd& fd) const {
  if (hidden_.empty()) return false;
  // The kernel knows where the file really is, whatever links led to it.
  const std::string real =
      fs::read_symlink("/proc/self/fd/" + std::to_string(fd.get())).string() + "/";
  return std::ranges::any_of(hidden_,
                             [&](const auto& path) { return real.starts_with(path); });
}

}  // namespace web
