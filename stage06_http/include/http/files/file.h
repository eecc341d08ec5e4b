// File is one version of a file, ready to be sent: its bytes, and the fields that
// describe them. It shares its bytes with every reply that is sending them, so it may be
// destroyed first. It does not change, so any thread may read it.
#pragma once

#include <string>
#include <string_view>

#include "buffer/unique_fd.h"
#include "epoll/output_queue.h"
#include "http/support/files/validators.h"

namespace web {

// How the bytes get from the file to the socket.
enum class FileAccess {
  kCopy,      // Read into memory now. Fastest for a small file that is sent often.
  kMap,       // Mapped, and sent together with the head in one gathered write.
  kSendfile,  // Left in the kernel, which sends them itself.
};

// Returns the file's first `size` bytes. Throws HttpError 503 if they cannot be read.
Slice LoadBytes(UniqueFd fd, size_t size, FileAccess access);
Slice CopyBytes(const UniqueFd& fd, size_t size);

struct File {
  File(Slice content, std::string_view type, Validators version);
  // For a file that is only ever replaced whole. `info` is what fstat() said of `fd`.
  File(UniqueFd fd, const struct stat& info, std::string_view type, FileAccess access);

  Slice bytes;
  Validators validators;
  std::string fields;  // The header lines of a 200 reply.
};

}  // namespace web
