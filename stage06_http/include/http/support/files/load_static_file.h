// Makes a File of something in the document root: its bytes, its type and its validators.
// This keeps no state, so any thread may call it.
#pragma once

#include <string_view>

#include "http/files/file.h"

namespace web {

// Up to this size, a copy from our memory is cheaper than opening the file for
// sendfile(), and the file is cheap enough to hash.
inline constexpr off_t kMaxSmallFile = 128 * 1024;

// `info` is what fstat() said of `fd`, and `now` was taken before that. Throws HttpError
// 503 if the file cannot be read.
File LoadStaticFile(UniqueFd fd, const struct stat& info, std::string_view path,
                    FileAccess access, WallTime now);

}  // namespace web
