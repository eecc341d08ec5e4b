#include "http/support/replies.h"

#include <fmt/format.h>

#include <system_error>

#include "http/http_error.h"
#include "http/support/text.h"
#include "log/logger.h"

namespace web {

using namespace std::literals;

namespace {

bool IsShortage(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return true;
  const auto* const system = dynamic_cast<const std::system_error*>(&error);
  if (system == nullptr) return false;
  const std::error_code code = system->code();
  return code == std::errc::too_many_files_open ||
         code == std::errc::too_many_files_open_in_system ||
         code == std::errc::not_enough_memory || code == std::errc::no_buffer_space;
}

}  // namespace

Response TooBusy() {
  return Response::Error(503, "The server is too busy. Try again in a moment.");
}

std::string PlainErrorPage(const Request& /*request*/, int status,
                           std::string_view reason) {
  return fmt::format("<!doctype html><title>{0} {1}</title><h1>{0} {1}</h1><p>{2}</p>\n",
                     status, StatusPhrase(status), EscapeHtml(reason));
}

Response ResponseForException() {
  try {
    throw;  // Throws it again, so that the clauses below can tell its type.
  } catch (const HttpError& error) {
    return Response::Error(error.status(), error.what());
  } catch (const std::exception& error) {
    if (IsShortage(error)) {
      LOG_ERROR("out of memory or descriptors: {}", error.what());
      return TooBusy();
    }
    LOG_ERROR("a handler failed: {}", error.what());
  } catch (...) {
    LOG_ERROR("a handler failed with something that is not a std::exception");
  }
  return Response::Error(500, "Something went wrong. The server's log says what.");
}

Response RefuseLargeHead(const Response& response) {
  // A redirect is long because it repeats the address that was asked for.
  if (response.status / 100 == 3 && response.status != 304) {
    return Response::Error(414, "The address is too long to redirect.");
  }
  return Response::Error(
      500, fmt::format("The reply's header fields are over {} bytes.", kMaxReplyFields));
}

// RFC 9110, 13.1.1 and 13.1.2: a page with no tag matches only "*".
void CheckUntaggedReply(const Request& request, Response& response) {
  const bool only_reads = request.method == "GET"sv || request.method == "HEAD"sv;
  if (response.status != 200 || !only_reads ||
      response.fields.find("ETag: ") != std::string::npos) {
    return;
  }
  if (request.fields.Get("If-Match").value_or("*") != "*") {
    response = Response::Error(412, "This page has no tag to match.");
  } else if (request.fields.Get("If-None-Match") == "*") {
    response.status = 304;
  }
}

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
