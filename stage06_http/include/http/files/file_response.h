// Sends a file, a part of it, or nothing, as the request asks (RFC 9110, 13 and 14).
// This keeps no state, so any thread may call it.
#pragma once

#include "http/files/file.h"
#include "http/request.h"
#include "http/response.h"
#include "http/support/files/preconditions.h"

namespace web {

// The answer to a GET or HEAD of `file`: 200, 206, 304, 412 or 416.
Response RespondWithFile(const Request& request, const File& file);

}  // namespace web
