// StaticFiles answers GET and HEAD from a folder.
//
//     router.Add("GET", "/*", [&](const Request& get) { return files.Serve(get); });
//
// Any thread may call Serve(). Its owner must keep it for as long as the server runs.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "http/request.h"
#include "http/response.h"
#include "http/support/files/document_root.h"
#include "http/support/files/file_cache.h"

namespace web {

enum class FileIo {
  kAuto,  // Small files from a cache in memory, and the rest by sendfile().
  kMmap,  // Open and map the file for every request.
};

struct StaticOptions {
  FileIo io = FileIo::kAuto;
  std::vector<std::filesystem::path> hidden{};  // Never served, even from under the root.
  WallTime (*now)() = std::chrono::system_clock::now;
};

class StaticFiles {
 public:
  explicit StaticFiles(const std::filesystem::path& root, StaticOptions options = {});

  // "/dir/" gives dir/index.html, and "/dir" a redirect to "/dir/". "/page" gives
  // page.html, unless there is a file named page or a page/index.html.
  Response Serve(const Request& request) const;

 private:
  std::optional<Response> ServePath(const Request& request,
                                    const std::string& path) const;
  FileCache& CacheOfThisThread() const;

  const StaticOptions options_;
  const DocumentRoot root_;
  const uint64_t id_;  // Selects our caches. Unlike `this`, it is never used again.
};

}  // namespace web
