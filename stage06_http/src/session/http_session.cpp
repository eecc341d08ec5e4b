#include "http/http_session.h"

#include <utility>

#include "http/http_error.h"

namespace web {

using namespace std::literals;

namespace {

constexpr size_t kSinkPiece = 512 * 1024;  // How much of an upload we gather for one job.

// Some clients send an empty line after a request. A few empty lines do not count
// as the next request. More do, or a client could stay connected by sending only those.
bool HasRequestStarted(std::string_view input) {
  return input.size() > 8 || input.find_first_not_of("\r\n") != std::string_view::npos;
}

// The value of the reply's Connection field. HTTP/1.1 stays open without being told.
std::string_view ConnectionField(const Request& request, bool stays_open) {
  if (!stays_open) return "close";
  return request.is_http_1_0 ? "keep-alive" : "";
}

}  // namespace

bool HttpSession::OnInput(Connection& connection) {
  if (state_ == State::kIdle) {
    if (!HasRequestStarted(connection.input().Peek())) return false;
    exchange_ = std::make_shared<Exchange>(site_);
    state_ = State::kReadingHead;
  }
  try {
    // In the other states the connection is paused, and we are not called.
    return state_ == State::kReadingHead ? ReadHead(connection) : ReadBody(connection);
  } catch (...) {
    if (state_ == State::kReplying) throw;  // A second reply cannot follow half of one.
    Answer(connection, ResponseForException());
    return true;
  }
}

bool HttpSession::OnShutdown(Connection& connection) {
  stopping_ = true;
  return state_ != State::kIdle || HasRequestStarted(connection.input().Peek());
}

bool HttpSession::ReadHead(Connection& connection) {
  if (!exchange_->head.Parse(connection.input())) {
    connection.StartHeaderClock();
    return false;
  }
  connection.StopHeaderClock();
  Request& request = exchange_->request();
  request.received_at = connection.received_at();
  request.client = ClientAddress(request, connection.peer(), site_.trusted_proxy);
  request.is_from_trusted_proxy = connection.peer() == site_.trusted_proxy;
  state_ = State::kReadingBody;
  ChooseRoute(connection);
  return true;
}

void HttpSession::ChooseRoute(Connection& connection) {
  Request& request = exchange_->request();
  if (auto refusal = RunChecks(site_.checks, request)) {
    return Refuse(connection, std::move(*refusal));
  }
  const Route* const route = exchange_->route = site_.router.Find(request);
  if (route == nullptr) return Refuse(connection, site_.router.AnswerUnrouted(request));
  if (route->pattern.has_parameters()) {
    request.parameters = route->pattern.Parameters(request.path);
  }
  if (auto refusal = RunChecks(route->checks, request)) {
    return Refuse(connection, std::move(*refusal));
  }

  exchange_->body.emplace(request, route->max_body);
  if (route->check_pool != nullptr) {
    Offload(connection, *route->check_pool, RunBlockingChecks);
  } else {
    AskForBody(connection);
  }
}

// Refuses a request whose body is still to come. Discarding a small body first keeps the
// connection usable. For any other body it is cheaper to reply at once, and close.
void HttpSession::Refuse(Connection& connection, Response refusal) {
  Exchange& exchange = *exchange_;
  const Request& request = exchange.request();
  if (exchange.is_upload() || request.expects_continue ||
      request.content_length > Route::kMaxBodyInMemory) {
    return Answer(connection, std::move(refusal));
  }
  exchange.body.emplace(request, Route::kMaxBodyInMemory);
  exchange.reply = std::move(refusal);
}

void HttpSession::AskForBody(Connection& connection) {
  Exchange& exchange = *exchange_;
  if (exchange.is_upload() && !exchange.sink) {
    Offload(connection, *exchange.route->pool, OpenSink);  // EndWait() calls us again.
  } else if (std::exchange(exchange.request().expects_continue, false) &&
             !exchange.probe_sent) {
    connection.output().Append("HTTP/1.1 100 Continue\r\n\r\n");
  }
}

bool HttpSession::ReadBody(Connection& connection) {
  Exchange& exchange = *exchange_;
  Request& request = exchange.request();
  const Route* const route = exchange.route;
  const bool is_refused = exchange.reply.has_value();
  const bool done = is_refused || !route->keeps_body
                        ? exchange.body->Discard(connection.input())
                        : exchange.body->Parse(connection.input(), request.body);
  if (done) {
    connection.StopBodyClock();
  } else if (exchange.probe_sent) {  // We have begun a reply, so we must finish it.
    throw HttpError(400, "The body was cut off.");
  } else {
    connection.StartBodyClock();
    if (!exchange.sink || request.body.size() < kSinkPiece) return false;
  }

  if (is_refused) {
    Answer(connection, std::move(*exchange.reply));
  } else if (exchange.is_upload()) {
    Offload(connection, *route->pool, FeedSink);
  } else if (route->pool != nullptr) {
    Offload(connection, *route->pool, CallHandler);
  } else if (route->late_handler) {
    route->late_handler(request, StartWait(connection));
  } else {
    Answer(connection, *CallHandler(exchange));
  }
  return true;
}

// Every reply passes through here, whoever made it.
void HttpSession::Answer(Connection& connection, Response response) {
  Request& request = exchange_->request();
  if (state_ == State::kReadingHead) request.fields = {};  // They are incomplete.
  state_ = State::kReplying;
  CancelWait();  // If we were waiting, this reply replaces the late one.
  connection.Resume();
  try {
    for (const Filter& filter : site_.filters) filter(request, response);
  } catch (...) {
    response = ResponseForException();
  }
  if (request.is_conditional) CheckUntaggedReply(request, response);
  if (response.fields.size() > kMaxReplyFields) response = RefuseLargeHead(response);
  if (response.upgrade && (stopping_ || !exchange_->fully_read())) response = TooBusy();
  response.start_sent = exchange_->probe_sent;

  if (response.upgrade) {
    StartUpgrade(connection, response);
  } else if (response.producer && response.MayHaveBody() && request.method != "HEAD"sv) {
    StartStream(connection, std::move(response));
  } else {
    Reply(connection, std::move(response));
  }
}

// Task 7 [Replies]: queue the reply, and decide whether the connection stays open.
void HttpSession::Reply(Connection& connection, Response response) {
  const Request& request = exchange_->request();
  // If we have not read all of this request, we cannot tell where the next one starts.
  const bool fully_read = exchange_->fully_read();
  const bool stays_open = fully_read && request.keep_alive && !stopping_ &&
                          ++replies_ != site_.keep_alive_max;

  if (!response.error.empty()) response.text = ErrorPage(response.status, response.error);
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

std::string HttpSession::ErrorPage(int status, std::string_view reason) {
  return site_.error_page(exchange_->request(), status, reason);
}

void HttpSession::DropExchange() {
  if (state_ == State::kIdle) return;
  state_ = State::kIdle;
  CancelWait();
  exchange_->stream.reset();  // Now, since a LateReply may keep the exchange for longer.
  exchange_->reply.reset();
  if (exchange_->CancelJob()) {
    // The job stays in the queue until a worker skips it, so free its memory now. But a
    // sink may use the request's head until it is destroyed.
    Request& request = exchange_->request();
    std::string().swap(request.body);
    if (!exchange_->sink) request.attachments = std::exchange(request, {}).attachments;
  }
  if (exchange_->is_upload()) DestroyOnPool(std::move(exchange_));
  exchange_.reset();
}

}  // namespace web
