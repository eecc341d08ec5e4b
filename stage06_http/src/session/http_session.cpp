#include "http/http_session.h"

#include <fmt/core.h>

#include "http/http_error.h"
#include "http/session/access_log.h"
#include "http/support/text.h"

namespace web {

using namespace std::literals;

namespace {

constexpr size_t kSinkPiece = 512 * 1024;  // How much of an upload we gather for one job.

// The value of the reply's Connection field. HTTP/1.1 stays open without being told.
std::string_view ConnectionField(const Request& request, bool stays_open) {
  if (!stays_open) return "close";
  return request.is_http_1_0 ? "keep-alive" : "";
}

}  // namespace

std::string PlainErrorPage(int status, std::string_view reason) {
  return fmt::format("<!doctype html><title>{0} {1}</title><h1>{0} {1}</h1><p>{2}</p>\n",
                     status, StatusPhrase(status), EscapeHtml(reason));
}

HttpSession::~HttpSession() { DropExchange(); }

bool HttpSession::OnInput(Connection& connection) {
  if (!exchange_) {
    if (connection.input().empty()) return false;
    exchange_ = std::make_shared<Exchange>();
  }
  try {
    return exchange_->body ? ReadBody(connection) : ReadHead(connection);
  } catch (...) {
    Reply(connection, ResponseForException());
    return true;
  }
}

bool HttpSession::OnShutdown(Connection& connection) {
  stopping_ = true;
  return exchange_ || !connection.input().empty();
}

bool HttpSession::ReadHead(Connection& connection) {
  Exchange& exchange = *exchange_;
  if (!exchange.head.Parse(connection.input())) {
    connection.StartHeaderClock();
    return false;
  }
  connection.StopHeaderClock();
  Request& request = exchange.request();
  request.received_at = connection.received_at();
  request.client = ClientAddress(request, connection.peer(), site_.trusted_proxy);
  exchange.route = site_.router.Find(request);
  StartBody(connection);
  return true;
}

void HttpSession::StartBody(Connection& connection) {
  Exchange& exchange = *exchange_;
  const Request& request = exchange.request();
  const Route* const route = exchange.route;
  const bool is_large = request.content_length > Route::kMaxBodyInMemory;
  if (!route && (request.expects_continue || is_large)) {
    // We would refuse it anyway, so the client can keep its body.
    Reply(connection, site_.router.AnswerUnrouted(request));
    return;
  }
  exchange.body.emplace(request, route ? route->max_body : Route::kMaxBodyInMemory);
  if (route && route->open_sink) {
    Offload(connection, OpenSink);
  } else {
    AskForBody(connection);
  }
}

void HttpSession::AskForBody(Connection& connection) {
  if (std::exchange(exchange_->request().expects_continue, false)) {
    connection.output().Append("HTTP/1.1 100 Continue\r\n\r\n");
  }
}

bool HttpSession::ReadBody(Connection& connection) {
  Exchange& exchange = *exchange_;
  Request& request = exchange.request();
  const bool done = exchange.body->Parse(connection.input(), request.body);

  if (exchange.sink && (done || request.body.size() >= kSinkPiece)) {
    Offload(connection, FeedSink);
  } else if (!done) {
    return false;
  } else if (!exchange.route) {
    Reply(connection, site_.router.AnswerUnrouted(request));
  } else if (exchange.route->pool) {
    Offload(connection, CallHandler);
  } else {
    Reply(connection, *CallHandler(exchange));
  }
  return true;
}

// Task 7 [Replies]: queue the reply, and decide whether the connection stays open.
void HttpSession::Reply(Connection& connection, Response response) {
  const Request& request = exchange_->request();
  // If we have not read all of this request, we cannot tell where the next one starts.
  const bool fully_read = exchange_->body && exchange_->body->done();
  const bool stays_open = fully_read && request.keep_alive && !stopping_ &&
                          ++replies_ != site_.keep_alive_max;

  if (!response.error.empty()) {
    response.text = site_.error_page(response.status, response.error);
  }
  LogAccess(connection, request, response);
  WriteHead(response, ConnectionField(request, stays_open), connection.output());
  if (request.method != "HEAD"sv && response.MayHaveBody()) {
    connection.output().Append(response.text);
    connection.output().Append(std::move(response.file));
  }

  if (fully_read && !request.keep_alive && connection.input().empty()) {
    connection.CloseWithoutLingering();
  } else if (!stays_open) {
    connection.Close();
  }
  DropExchange();
}

// ---- Work on a pool.

void HttpSession::Offload(Connection& connection, Job job) {
  // The worker touches only the exchange. `this` is used back on the loop, in a task that
  // runs only if the connection, and so this session, is still there.
  auto work = [this, job, exchange = exchange_, handle = connection.handle()] {
    std::optional<Response> response;
    try {
      response = job(*exchange);
    } catch (...) {
      response = ResponseForException();
    }
    if (response) exchange->sink.reset();  // Here, since it may wait for the disk.
    handle.Post([this, response = std::move(response)](Connection& same) mutable {
      same.Resume();
      if (response) {
        Reply(same, std::move(*response));
      } else {
        AskForBody(same);
      }
    });
  };
  if (!exchange_->route->pool->TrySubmit(std::move(work))) {
    throw HttpError(503, "The server is too busy. Try again in a moment.");
  }
  connection.Pause();
}

void HttpSession::DropExchange() {
  // Throwing away half an upload can take the disk a while, so the pool does that too.
  if (exchange_ && exchange_->route && exchange_->route->open_sink) {
    ThreadPool& pool = *exchange_->route->pool;
    pool.TrySubmit([dropped = std::move(exchange_)] {});
  }
  exchange_.reset();
}

}  // namespace web
