// Conditional requests and ranges (RFC 9110, sections 13 and 14).
// These functions keep no state, so any thread may call them.
#pragma once

#include "http/files/file.h"
#include "http/request.h"
#include "http/response.h"
#include "http/support/files/preconditions.h"

namespace web {

// The answer to a GET or HEAD of `file`: 200, 206, 304, 412 or 416.
Response RespondWithFile(const Request& request, const File& file);

// A page with no ETag exists, but matches no tag that a GET may ask about. Returns 304 or
// 412 if that is the answer, and any other `response` as it is.
Response CheckUntaggedPage(const Request& request, Response response);

}  // namespace web
