// The part of HttpSession that waits for a reply from another thread.
#include "http/http_error.h"
#include "http/http_session.h"

namespace web {

LateReply HttpSession::StartWait(Connection& connection) {
  client_gone_ = std::stop_source();
  state_ = State::kWaiting;
  connection.Pause();
  return {*this, connection};
}

void HttpSession::EndWait(Connection& connection, std::optional<Response> response) {
  client_gone_ = std::stop_source(std::nostopstate);
  state_ = State::kReadingBody;
  connection.Resume();
  if (!response) {
    AskForBody(connection);
  } else if (exchange_->body->done()) {
    Answer(connection, std::move(*response));
  } else {
    Refuse(connection, std::move(*response));
  }
}

// A blocking route is a late reply that a worker sends. The worker uses only the
// exchange.
void HttpSession::Offload(Connection& connection, ThreadPool& pool, Job job) {
  exchange_->job_state = Exchange::JobState::kQueued;
  auto work = [job, reply = StartWait(connection)]() mutable {
    Exchange& exchange = *reply.exchange_;
    if (!exchange.StartJob()) return;  // The client has gone.
    std::optional<Response> response;
    try {
      response = job(exchange);
    } catch (...) {
      response = ResponseForException();
    }
    if (response)
      exchange.sink.reset();  // On the worker, since it may wait for the disk.
    reply.Post(std::move(response));
  };
  if (!pool.TrySubmit(std::move(work))) {
    throw HttpError(503, "The server is too busy. Try again in a moment.");
  }
}

}  // namespace web
