#include "http/files/document_root.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <algorithm>

#include "http/http_error.h"

namespace web {

namespace fs = std::filesystem;

namespace {

// Names such as .git, .env and .. are not for visitors. /.well-known is (RFC 8615).
bool HasDotName(std::string_view path) {
  const size_t start = path.starts_with("/.well-known/") ? 1 : 0;
  return path.find("/.", start) != std::string_view::npos;
}

UniqueFd OpenAt(int folder, const char* path, uint64_t resolve) {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const open_how how{.flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
                     .mode = 0,
                     .resolve = resolve};
  return UniqueFd(static_cast<int>(syscall(SYS_openat2, folder, path, &how, sizeof how)));
}

// Returns if `error` only means that there is no such file.
void ThrowUnlessMissing(int error) {
  switch (error) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG: return;
    case EXDEV:
    case ELOOP: throw HttpError(403, "That link is absolute, or leads out of the site.");
    case EACCES:
    case EPERM:
    case ENXIO: throw HttpError(403, "The server has no permission to open that.");
    default: throw HttpError(503, std::generic_category().message(error) + ".");
  }
}

}  // namespace

DocumentRoot::DocumentRoot(const fs::path& folder, const std::vector<fs::path>& hidden)
    : folder_(fs::absolute(folder)) {
  Check(OpenBeneath(".").get(), "cannot serve the folder " + folder_);
  const std::string root = fs::path(folder_).lexically_normal() / "";
  can_open_by_name_ = root == (fs::canonical(folder_) / "").string();  // It has no link.
  for (const fs::path& path : hidden) {
    const std::string real = fs::weakly_canonical(fs::absolute(path)) / "";
    hidden_.push_back(real);
    if (real.starts_with(root) || root.starts_with(real)) can_open_by_name_ = false;
  }
}

std::optional<DocumentRoot::Entry> DocumentRoot::Open(const std::string& path) const {
  if (HasDotName(path)) return std::nullopt;
  const bool try_name = can_open_by_name_ && path.starts_with('/');
  Entry entry{try_name ? OpenByName(path) : OpenWithEveryCheck(path), {}};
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

UniqueFd DocumentRoot::OpenWithEveryCheck(const std::string& path) const {
  UniqueFd fd = OpenBeneath(path.c_str() + 1);
  if (!fd) ThrowUnlessMissing(errno);
  if (fd && IsHidden(fd)) fd.Reset();
  return fd;
}

UniqueFd DocumentRoot::OpenBeneath(const char* relative) const {
  const UniqueFd root(open(folder_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!root) return {};
  // The kernel refuses any way out of the root, links included.
  return OpenAt(root.get(), relative, RESOLVE_BENEATH);
}

bool DocumentRoot::IsHidden(const UniqueFd& fd) const {
  if (hidden_.empty()) return false;
  // The kernel knows where the file really is, whatever links led to it.
  const std::string real =
      fs::read_symlink("/proc/self/fd/" + std::to_string(fd.get())).string() + "/";
  return std::ranges::any_of(hidden_,
                             [&](const auto& path) { return real.starts_with(path); });
}

// The fast path, with one system call in place of four. With no link and no ".." on the
// way, a file is just where its name says: beneath the root, and so in no hidden place.
UniqueFd DocumentRoot::OpenByName(const std::string& path) const {
  UniqueFd fd = OpenAt(AT_FDCWD, (folder_ + path).c_str(), RESOLVE_NO_SYMLINKS);
  if (fd || errno == ENOENT) return fd;
  return OpenWithEveryCheck(path);
}

}  // namespace web
