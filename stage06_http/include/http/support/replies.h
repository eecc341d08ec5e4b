// Details of replies that the session needs. Any thread may call these functions.
#pragma once

#include <string>
#include <string_view>

#include "epoll/connection.h"
#include "http/request.h"
#include "http/response.h"

namespace web {

// nginx reads a reply's head into 4 KiB. For a larger one it answers 502, and takes our
// server for broken. This leaves room for the lines that WriteHead() adds.
inline constexpr size_t kMaxReplyFields = 3800;

// The 503 for a server that has no room for a request.
Response TooBusy();

std::string PlainErrorPage(const Request& request, int status, std::string_view reason);

// The reply for the exception that is being handled. Call it only in a catch block.
// HttpError gives its own status, a lack of memory or descriptors 503, and the rest 500.
Response ResponseForException();

// The error to send in place of a reply whose fields are larger than kMaxReplyFields.
Response RefuseLargeHead(const Response& response);

// Applies If-Match and If-None-Match to a handler's reply that has no ETag.
void CheckUntaggedReply(const Request& request, Response& response);

// Writes the log's line for a request. `request` may be incomplete, if it was refused.
void LogAccess(const Connection& connection, const Request& request,
               const Response& response);

}  // namespace web
