#include "http/support/files/document_root.h"

#include <fcntl.h>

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
  for (const fs::path& path : hidden) {
    hidden_.push_back(fs::weakly_canonical(fs::absolute(path)) / "");
  }
}

std::optional<DocumentRoot::Entry> DocumentRoot::Open(const std::string& path) const {
  if (!path.starts_with('/') || HasDotName(path)) return std::nullopt;
  Entry entry{OpenBeneath(folder_, path), {}};
  if (!entry.fd || IsHidden(entry.fd)) return std::nullopt;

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

bool DocumentRoot::IsHidden(const UniqueFd& fd) const {
  if (hidden_.empty()) return false;
  // The kernel knows where the file really is, whatever links led to it.
  const std::string real =
      ReadLink(AT_FDCWD, "/proc/self/fd/" + std::to_string(fd.get()));
  if (real.empty())
    throw std::system_error(errno, std::generic_category(), "/proc/self/fd");
  return std::ranges::any_of(
      hidden_, [real = real + "/"](const auto& path) { return real.starts_with(path); });
}

}  // namespace web
