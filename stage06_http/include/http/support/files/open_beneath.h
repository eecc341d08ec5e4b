// Opens a path without leaving a folder. This keeps no state, so any thread may call it.
#pragma once

#include <fcntl.h>

#include <string>

#include "buffer/unique_fd.h"

namespace web {

// Without O_NONBLOCK, opening a FIFO would wait for a writer.
inline constexpr int kOpenFileFlags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

// Opens `root + path`, where `path` starts with a slash. Returns no descriptor if there
// is no such file. Follows a symbolic link only if it is relative and stays beneath
// `root`. Throws HttpError 403 or 503.
//
// This is what openat2() does with RESOLVE_BENEATH, but many containers forbid that call.
UniqueFd OpenBeneath(const std::string& root, std::string path);

}  // namespace web
