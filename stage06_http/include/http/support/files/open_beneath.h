// Opens a path without leaving a folder. These functions keep no state, so any thread may
// call them.
#pragma once

#include <string>

#include "buffer/unique_fd.h"

namespace web {

// Opens `root + path`, where `path` starts with a slash. Returns no descriptor if there
// is no such file. Follows a symbolic link only if it is relative and stays beneath
// `root`. Throws HttpError 403 or 503.
//
// This is what openat2() does with RESOLVE_BENEATH, but many containers forbid that call.
UniqueFd OpenBeneath(const std::string& root, std::string path);

// The text of the symbolic link `name` in `folder`. Empty, with errno set, on failure.
std::string ReadLink(int folder, const std::string& name);

}  // namespace web
