#include "http/session/exchange.h"

#include "http/files/file_response.h"
#include "http/http_error.h"
#include "log/logger.h"

namespace web {

std::optional<Response> CallHandler(Exchange& exchange) {
  const Request& request = exchange.request();
  return CheckUntaggedPage(request, exchange.route->handler(request));
}

std::optional<Response> OpenSink(Exchange& exchange) {
  exchange.sink = exchange.route->open_sink(exchange.request());
  return std::nullopt;
}

std::optional<Response> FeedSink(Exchange& exchange) {
  std::string& piece = exchange.request().body;
  exchange.sink->Write(piece);
  piece.clear();
  if (!exchange.body->done()) return std::nullopt;
  return exchange.sink->Finish();
}

Response ResponseForException() {
  try {
    throw;  // Once more, so that the clauses below can tell its type.
  } catch (const HttpError& error) {
    return Response::Error(error.status(), error.what());
  } catch (const std::exception& error) {
    LOG_ERROR("a handler failed: {}", error.what());
  } catch (...) {
    LOG_ERROR("a handler failed with something that is not a std::exception");
  }
  return Response::Error(500, "Something went wrong. The server's log says what.");
}

}  // namespace web
