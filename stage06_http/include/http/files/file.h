// File is one version of a file, ready to be sent: its bytes, and the fields that
// describe them. It shares its bytes with every reply that is sending them, so it may be
// destroyed first. It does not change, so any thread may read it.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include "buffer/unique_fd.h"
#include "epoll/output_queue.h"

namespace web {

// How the bytes get from the file to the socket.
enum class FileAccess {
  kCopy,      // Read into memory now. Fastest for a small file that is sent often.
  kMap,       // Mapped, and sent together with the head in one gathered write.
  kSendfile,  // Left in the kernel, which sends them itself.
};

struct File {
  // `info` is what fstat() said of `fd`. Throws HttpError 503 if it cannot be read.
  File(UniqueFd fd, const struct stat& info, std::string_view type, FileAccess access);

  Slice bytes;
  time_t modified;
  std::string etag;        // With its quotes.
  std::string validators;  // The ETag and Last-Modified lines.
  std::string fields;      // Those, and the other lines of a 200 reply.
};

// Changes whenever the file does. Unlike the time of modification, ctime cannot be set
// back, and it changes with the permissions too.
struct FileVersion {
  explicit FileVersion(const struct stat& info);
  bool operator==(const FileVersion&) const = default;

  uint64_t device;
  uint64_t inode;
  int64_t size;
  int64_t ctime_ns;
};

}  // namespace web
