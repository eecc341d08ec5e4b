// Conditional requests (RFC 9110, section 13). This keeps no state, so any thread may
// call it.
#pragma once

#include "http/files/file.h"
#include "http/request.h"

namespace web {

// What the request's If-... fields say: 200 to go ahead, or else 304 or 412.
// `file` is null if there is none, as before a first PUT.
int CheckPreconditions(const Request& request, const File* file);

}  // namespace web
