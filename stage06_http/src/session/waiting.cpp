// The part of HttpSession that waits for a reply from another thread.
#include <utility>

#include "http/http_session.h"

namespace web {

LateReply HttpSession::StartWait(Connection& connection) {
  client_gone_ = std::stop_source();
  exchange_->held_while_waiting = exchange_->MemoryHeld();
  state_ = State::kWaiting;
  connection.Pause();
  return {*this, connection};
}

void HttpSession::EndWait(Connection& connection, std::optional<Response> response) {
  client_gone_ = std::stop_source(std::nostopstate);
  exchange_->job_state = Exchange::JobState::kNone;
  state_ = State::kReadingBody;
  connection.Resume();
  if (!response) {
    AskForBody(connection);
  } else if (exchange_->fully_read()) {
    Answer(connection, std::move(*response));
  } else {
    Refuse(connection, std::move(*response));
  }
}

// Tells the LateReply, if there is one, that its answer is no longer wanted.
void HttpSession::CancelWait() {
  std::exchange(client_gone_, std::stop_source(std::nostopstate)).request_stop();
}

// A blocking route is a late reply that a worker sends.
void HttpSession::Offload(Connection& connection, ThreadPool& pool, Job job) {
  exchange_->job = job;
  exchange_->job_state = Exchange::JobState::kQueued;
  auto work = [reply = StartWait(connection)]() mutable {
    Exchange& exchange = *reply.exchange_;
    if (!exchange.StartJob()) return;  // The client has gone.
    std::optional<Response> response;
    try {
      response = exchange.job(exchange);
    } catch (...) {
      response = ResponseForException();
    }
    if (response) exchange.sink.reset();  // Here, since it may wait for the disk.
    reply.Post(std::move(response));
  };
  if (!pool.TrySubmit(std::move(work))) Answer(connection, TooBusy());
}

// A client that has closed and one that has only half-closed both send a FIN. To tell
// them apart we send a *probe*: bytes that must come next anyway. A closed socket
// answers with a reset, and that destroys the connection and this session.
void HttpSession::OnInputEnded(Connection& connection) {
  if (std::exchange(exchange_->probe_sent, true)) return;
  if (state_ == State::kWaiting) {
    connection.output().Append(kReplyStart);
  } else if (exchange_->stream->is_chunked()) {
    connection.output().Append("0");  // The size of the next chunk may start with a zero.
  }
}

}  // namespace web
