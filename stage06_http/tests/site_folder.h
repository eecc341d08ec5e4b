// A folder to serve, with room beside it for what must not be served.
#pragma once

#include <sys/stat.h>

#include "http/files/file.h"
#include "support/eventually.h"
#include "support/temp_dir.h"

namespace web {

inline struct stat StatOf(const std::filesystem::path& path) {
  struct stat info {};
  stat(path.c_str(), &info);
  return info;
}

// A wall clock by which every file was last changed long ago, and so may be cached.
inline std::chrono::system_clock::time_point AnHourLater() {
  return std::chrono::system_clock::now() + std::chrono::hours(1);
}

class SiteFolder {
 public:
  SiteFolder() { std::filesystem::create_directory(root()); }

  std::filesystem::path root() const { return folder_.path() / "site"; }

  // Makes or overwrites a public file. Where timestamps are coarse it writes until they
  // move, which they would have done if AnHourLater() told the truth.
  std::filesystem::path Put(const std::string& name, std::string_view bytes) const {
    std::filesystem::path file = (root() / name).lexically_normal();
    const int64_t before = FileVersion(StatOf(file)).ctime_ns;
    Eventually([&] {
      Check(chmod(folder_.Write(file, bytes).c_str(), 0644), "chmod");
      return FileVersion(StatOf(file)).ctime_ns != before;
    });
    return file;
  }

 private:
  TempDir folder_;
};

}  // namespace web
