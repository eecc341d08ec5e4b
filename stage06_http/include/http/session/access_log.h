// The line that the log gets for each request. Any thread may call this.
#pragma once

#include "epoll/connection.h"
#include "http/request.h"
#include "http/response.h"

namespace web {

// `request` may be incomplete, if it was refused part of the way through.
void LogAccess(const Connection& connection, const Request& request,
               const Response& response);

}  // namespace web
