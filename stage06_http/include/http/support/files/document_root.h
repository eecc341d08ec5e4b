// DocumentRoot opens the files that may be served, and no others. It keeps only paths and
// no descriptor, so the folder may be replaced while the server runs.
// StaticFiles owns it. Any thread may call it.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "buffer/unique_fd.h"

namespace web {

class DocumentRoot {
 public:
  struct Entry {
    UniqueFd fd;
    struct stat info;
  };

  // Nothing at or below a `hidden` path is served, by whatever name it is reached.
  // Throws if `folder` cannot be opened.
  DocumentRoot(const std::filesystem::path& folder,
               const std::vector<std::filesystem::path>& hidden);

  const std::string& folder() const { return folder_; }

  // Opens the regular file or the folder at `path`, which comes from DecodePath().
  // Returns nothing if it is missing or hidden. Throws HttpError 403 or 503.
  std::optional<Entry> Open(const std::string& path) const;

  // Whether `path` names a regular file. That does not mean that Open() will allow it.
  bool HasFile(const std::string& path) const;

 private:
  // Both give the same result, which is no descriptor for a missing or hidden file.
  UniqueFd OpenWithEveryCheck(const std::string& path) const;
  UniqueFd OpenByName(const std::string& path) const;

  bool IsHidden(const UniqueFd& fd) const;

  const std::string folder_;
  std::vector<std::string> hidden_;  // Real paths, each ending with a slash.
  bool can_open_by_name_ = false;
};

}  // namespace web
