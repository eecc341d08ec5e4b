#include "http/support/files/open_beneath.h"

#include <algorithm>
#include <climits>
#include <vector>

#include "http/http_error.h"

namespace web {

namespace {

constexpr int kMaxLinks = 40;  // The kernel's own limit. It ends a loop of links.

// O_PATH opens a folder only as a place to start from.
constexpr int kOpenFolderFlags = O_PATH | O_DIRECTORY | O_CLOEXEC;

// From "/a/b", returns "a" and leaves "/b".
std::string TakeName(std::string& path) {
  const size_t end = std::min(path.find('/', 1), path.size());
  std::string name = path.substr(1, end - 1);
  path.erase(0, end);
  return name;
}

// The text of the symbolic link `name`, or "" if that is not a link.
std::string ReadLink(int folder, const std::string& name) {
  char text[PATH_MAX];
  const ssize_t size = readlinkat(folder, name.c_str(), text, sizeof text);
  return size < 0 ? "" : std::string(text, static_cast<size_t>(size));
}

[[noreturn]] void RefuseLink() {
  throw HttpError(403, "That link is absolute, or leads out of the site.");
}

// Returns if `error` only means that there is no such file.
void ThrowUnlessMissing(int error) {
  switch (error) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG: return;
    case EACCES:
    case EPERM:
    case ENXIO: throw HttpError(403, "The server has no permission to open that.");
    default: throw HttpError(503, std::generic_category().message(error) + ".");
  }
}

}  // namespace

// Each call opens one name, and O_NOFOLLOW stops the kernel from following a link. So
// each step goes down into a folder that we hold open, whatever is renamed meanwhile.
UniqueFd OpenBeneath(const std::string& root, std::string path) {
  std::vector<UniqueFd> opened;  // One for each step down from the root.
  int links = 0;
  while (!path.empty()) {
    const std::string name = TakeName(path);
    if (name.empty() || name == ".") continue;
    if (name == "..") {  // It comes from the text of a link.
      if (opened.empty()) RefuseLink();
      opened.pop_back();
      continue;
    }

    // The root's own path is trusted, and O_NOFOLLOW applies only to the last name.
    const int folder = opened.empty() ? AT_FDCWD : opened.back().get();
    const std::string step = opened.empty() ? root + "/" + name : name;
    const int flags = path.empty() ? kOpenFileFlags : kOpenFolderFlags;
    if (UniqueFd fd{openat(folder, step.c_str(), flags | O_NOFOLLOW)}) {
      opened.push_back(std::move(fd));
      continue;
    }

    // A link gives ELOOP, or ENOTDIR where a folder was asked for.
    const int error = errno;
    std::string link = error == ELOOP || error == ENOTDIR ? ReadLink(folder, step) : "";
    if (link.empty() && error == ELOOP) link = name;  // It was just replaced: try again.
    if (link.empty()) {
      ThrowUnlessMissing(error);
      return {};
    }
    if (link.starts_with('/') || ++links > kMaxLinks) RefuseLink();
    path.insert(0, "/" + link);
  }
  if (opened.empty()) return UniqueFd(open(root.c_str(), kOpenFolderFlags));
  return std::move(opened.back());
}

}  // namespace web
