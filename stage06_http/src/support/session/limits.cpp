// The part of HttpSession that gives up on a request that takes too much memory or time.
#include "http/http_session.h"

namespace web {

size_t Exchange::MemoryHeld() {
  const Request& held = request();
  size_t bytes = sizeof(Exchange) + held.fields.list.capacity() * sizeof(Fields::Field);
  for (const std::string* text : {&held.method, &held.path, &held.query, &held.host,
                                  &held.fields.head, &held.body}) {
    bytes += text->capacity();
  }
  for (const auto& [name, value] : held.parameters) bytes += value.capacity();
  return bytes;
}

size_t HttpSession::MemoryHeld() const {
  if (state_ == State::kIdle) return 0;
  // While we wait, a worker may be changing the request, so we must not measure it.
  if (state_ != State::kWaiting) return exchange_->MemoryHeld();
  // Closing would free nothing of a job that has started. The workers are few.
  const bool is_running = exchange_->job_state == Exchange::JobState::kStarted;
  return is_running ? 0 : exchange_->held_while_waiting;
}

void HttpSession::OnOverBudget(Connection& connection) {
  if (state_ == State::kIdle) return;
  stopping_ = true;
  exchange_->CancelJob();
  // A job that has started may be changing the request, or may succeed, and then 503
  // would not be true. But 503 is safe during a piece of an upload that is not the last:
  // that job changes only the body, and the upload cannot finish.
  const bool is_running = exchange_->job_state == Exchange::JobState::kStarted;
  const bool is_early_piece = exchange_->job == FeedSink && !exchange_->fully_read();
  if (state_ != State::kStreaming && (!is_running || is_early_piece)) {
    Answer(connection, TooBusy());
  }
  DropExchange();
}

void HttpSession::OnBodyTimeout(Connection& connection) {
  if (state_ != State::kReadingBody) return;
  Answer(connection, Response::Error(408, "The body arrived too slowly."));
}

}  // namespace web
