#include "epoll/connection.h"

#include <sys/socket.h>

#include "log/logger.h"

namespace web {

Connection::Connection(UniqueFd socket, std::string peer,
                       std::unique_ptr<Protocol> protocol, const TcpOptions& options,
                       ConnectionHandle handle)
    : options_(options),
      handle_(handle),
      peer_(std::move(peer)),
      protocol_(std::move(protocol)),
      received_at_(options.now()),
      active_at_(received_at_),
      socket_(std::move(socket)) {}

bool Connection::WantsToRead() const {
  if (input_ended_) return false;
  if (phase_ == Phase::kLingering) return true;
  // Not reading is our backpressure: the socket fills up, and TCP stops the client.
  return phase_ == Phase::kOpen && !paused_ && !has_backlog_ && !IsOutputFull();
}

// Task 5 [ConnectionRead]: read once under LT; under ET, until EAGAIN or the budget.
void Connection::Read() {
  left_input_unread_ = false;
  size_t total = 0;
  while (WantsToRead()) {
    const ssize_t received = input_.ReadFrom(fd());
    if (received > 0) {
      total += static_cast<size_t>(received);
      received_at_ = active_at_ = options_.now();
      if (options_.connection_trigger == Trigger::kLevel) return;  // LT will call again.
      left_input_unread_ = total >= kReadBudget;
      if (left_input_unread_) return;
    } else if (received == 0) {
      input_ended_ = true;  // Not gone: it may still be waiting for its reply.
    } else if (errno == EAGAIN) {
      return;
    } else {
      Abort();
    }
  }
}

void Connection::Process() {
  Run(&Connection::FeedProtocol);
  if (phase_ != Phase::kOpen) input_.Consume(input_.readable());
  input_.ReleaseIfEmpty();
}

void Connection::FeedProtocol() {
  has_backlog_ = false;
  while (phase_ == Phase::kOpen && !paused_) {
    has_backlog_ = IsOutputFull();
    if (has_backlog_) return;
    if (protocol_->OnInput(*this)) continue;
    if (input_ended_) Close();  // The protocol needs more, and no more will come.
    return;
  }
}

// Task 6 [ConnectionWrite]: send until all has gone, or EAGAIN, or the budget.
void Connection::Write() {
  if (finished()) return;
  size_t total = 0;
  while (!output_.empty() && total < kWriteBudget) {
    const ssize_t sent = output_.SendTo(fd(), phase_ == Phase::kClosing);
    if (sent < 0) {
      if (errno != EAGAIN) Abort();
      return;
    }
    total += static_cast<size_t>(sent);
    bytes_sent_ += static_cast<size_t>(sent);
    active_at_ = options_.now();
  }
  if (output_.empty()) FinishClosing();
}

// Moves a connection that is closing, and has sent everything, one phase on.
void Connection::FinishClosing() {
  if (phase_ != Phase::kClosing && phase_ != Phase::kLingering) return;
  if (input_ended_ || !should_linger_) {
    phase_ = Phase::kFinished;
  } else if (phase_ == Phase::kClosing) {
    shutdown(fd(), SHUT_WR);
    phase_ = Phase::kLingering;
    waiting_since_ = active_at_ = options_.now();
  }
}

void Connection::Close() {
  if (phase_ != Phase::kOpen) return;
  phase_ = Phase::kClosing;
  paused_ = false;
  StopHeaderClock();
}

void Connection::CloseWithoutLingering() {
  if (phase_ == Phase::kOpen) should_linger_ = false;
  Close();
}

void Connection::BeginShutdown() {
  if (phase_ != Phase::kOpen || protocol_->OnShutdown(*this)) return;
  should_linger_ = !output_.empty();  // An idle client has no reply to lose.
  Close();
}

void Connection::Resume() {
  paused_ = false;
  NoteActivity(options_.now());  // The wait was ours, not the client's.
}

void Connection::StartHeaderClock() {
  if (!waiting_since_) waiting_since_ = options_.now();
}

void Connection::Run(const ConnectionTask& task) {
  try {
    task(*this);
  } catch (const std::exception& error) {
    LOG_ERROR("closing the connection from {}: {}", peer_, error.what());
    Abort();
  } catch (...) {
    LOG_ERROR("closing the connection from {}: not a std::exception", peer_);
    Abort();
  }
}

}  // namespace web
