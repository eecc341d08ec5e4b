// StaticFiles answers GET and HEAD from a folder.
//
//     router.Add("GET", "/*", [&](const Request& get) { return files.Serve(get); });
//
// Any thread may call Serve(). Its owner must keep it for as long as the server runs.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "http/files/document_root.h"
#include "http/files/file_cache.h"
#include "http/request.h"
#include "http/response.h"

namespace web {

enum class FileIo {
  kAuto,  // Small files from a cache in memory, and the rest by sendfile().
  kMmap,  // Open and map the file for every request.
};

struct StaticOptions {
  FileIo io = FileIo::kAuto;
  std::vector<std::filesystem::path> hidden{};  // Never served, even from under the root.
  std::chrono::system_clock::time_point (*now)() = std::chrono::system_clock::now;
};

class StaticFiles {
 public:
  explicit StaticFiles(const std::filesystem::path& root, StaticOptions options = {});

  // "/dir/" gives its index.html, "/dir" a redirect to "/dir/", and "/page" gives
  // page.html if there is no file named page.
  Response Serve(const Request& request) const;

 private:
  std::optional<Response> ServePath(const Request& request,
                                    const std::string& path) const;
  FileCache& CacheOfThisThread() const;

  const StaticOptions options_;
  const DocumentRoot root_;
  const uint64_t id_;  // Unlike our address, never used by another StaticFiles.
};

}  // namespace web
