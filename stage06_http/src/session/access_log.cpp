#include "http/session/access_log.h"

#include "log/logger.h"

namespace web {

using namespace std::literals;

// The query is left out, since it may hold a secret.
void LogAccess(const Connection& connection, const Request& request,
               const Response& response) {
  LOG_INFO("{} {} {} {} {}{}{}",
           request.client.empty() ? connection.peer() : request.client,
           request.method.empty() ? "-"sv : request.method,
           request.path.empty() ? "-" : EncodePath(request.path), response.status,
           response.body_size(), response.error.empty() ? "" : " ", response.error);
}

}  // namespace web
