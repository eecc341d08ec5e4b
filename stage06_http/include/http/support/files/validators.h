// How one version of a file is told from another: by the server, with a FileVersion, and
// by clients, with Validators. Both are plain values.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "buffer/unique_fd.h"

namespace web {

using WallTime = std::chrono::system_clock::time_point;

// It has ctime and not mtime, the time of modification. A program can set mtime to any
// value, but not ctime, which also changes with the permissions.
struct FileVersion {
  explicit FileVersion(const struct stat& info);
  bool operator==(const FileVersion&) const = default;

  // Whether the last change was at least two seconds before `now`. File times can be that
  // coarse, so until then a second write might leave the version as it is.
  bool HasSettled(WallTime now) const;

  uint64_t device;
  uint64_t inode;
  int64_t size;
  int64_t ctime_ns;
};

// Nothing in them depends on the process, so two servers with the same files agree.
struct Validators {
  // A hash of the bytes, and no date. For text that is built into the program.
  static Validators OfContent(std::string_view bytes);

  // From the inode, ctime and size. For a file that is only ever replaced whole.
  static Validators OfStatus(const struct stat& info);

  // For a file that other programs may write. The tag is a hash if `content` is given.
  // `now` must have been taken before `info`.
  static Validators OfStaticFile(const struct stat& info,
                                 std::optional<std::string_view> content, WallTime now);

  std::string etag;               // With its quotes.
  std::optional<time_t> changed;  // The second of the last change.
  std::string fields;             // The ETag and Last-Modified lines.
};

// Makes the next write to the file change its ctime, even a write through a shared
// mapping. Call it before the bytes are read. It has no effect on tmpfs or overlayfs.
void TrackMappedWrites(const UniqueFd& fd);

}  // namespace web
