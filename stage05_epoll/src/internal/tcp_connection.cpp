#include "epoll/internal/tcp_connection.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "log/logger.h"

namespace web {

TcpConnection::TcpConnection(UniqueFd socket, std::string peer,
                             std::unique_ptr<Protocol> protocol,
                             const TcpOptions& options, ConnectionHandle handle)
    : Connection(std::move(peer), options, std::move(handle)),
      socket_(std::move(socket)),
      protocol_(std::move(protocol)) {}

bool TcpConnection::WantsToRead() const {
  if (input_ended_) return false;
  if (phase_ == Phase::kLingering) return true;
  // While paused we read a little, so that we notice a client that closes.
  if (phase_ == Phase::kPaused) return input_.readable() < kPausedInputLimit;
  // Not reading is our backpressure: the socket fills up, and TCP stops the client.
  return phase_ == Phase::kOpen && !needs_processing_ && !IsOutputFull();
}

void TcpConnection::Read() {
  Run([this](Connection&) { ReadSocket(); });  // Growing input_ can throw.
  if (!WantsToRead()) left_input_unread_ = true;
}

// Task 5 [ConnectionRead]: read once under LT; under ET, until EAGAIN or the budget.
void TcpConnection::ReadSocket() {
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
      input_ended_ = true;  // The client may still be waiting for its reply.
    } else if (errno == EAGAIN) {
      return;
    } else {
      Abort();
    }
  }
}

void TcpConnection::Process() {
  Run([this](Connection&) { FeedProtocol(); });
  if (!is_open()) input_.Consume(input_.readable());
  input_.ReleaseIfEmpty();
}

void TcpConnection::FeedProtocol() {
  while (phase_ == Phase::kOpen && !IsOutputFull()) {
    if (next_protocol_) {
      protocol_ = std::move(next_protocol_);
      protocol_->OnOpen(*this);
      continue;
    }
    const size_t before = input_.readable();
    const bool needs_input = !protocol_->OnInput(*this);
    wait_.bytes += before - input_.readable();
    if (needs_input && !next_protocol_) {
      if (input_ended_ && phase_ == Phase::kOpen) Close();  // No more will come.
      break;
    }
  }
  needs_processing_ = phase_ == Phase::kOpen && IsOutputFull();
  if (phase_ == Phase::kPaused && input_ended_) protocol_->OnInputEnded(*this);
}

// Task 6 [ConnectionWrite]: send until the queue is empty, or EAGAIN, or the budget.
void TcpConnection::Write() {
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
  if (output_.empty()) OnOutputEmpty();
}

// An open connection tells its protocol. One that is closing goes to its next phase.
void TcpConnection::OnOutputEmpty() {
  if (is_open()) Run([this](Connection&) { protocol_->OnOutputSent(*this); });
  if (is_open() || finished() || !output_.empty()) return;
  if (input_ended_) {
    phase_ = Phase::kFinished;
  } else if (phase_ == Phase::kClosing) {
    shutdown(fd(), SHUT_WR);
    phase_ = Phase::kLingering;
    active_at_ = options_.now();
    StartWaitingFor(Awaited::kEndOfInput);
  }
}

void TcpConnection::BeginShutdown() {
  if (!is_open() || protocol_->OnShutdown(*this)) return;
  int unsent_in_kernel = 0;
  ioctl(fd(), SIOCOUTQNSD, &unsent_in_kernel);
  if (output_.empty() && unsent_in_kernel == 0) CloseWithoutLingering();  // It is idle.
  Close();
}

void TcpConnection::ReportTimeout() {
  if (wait_.what != Awaited::kBody || !output_.empty()) return;
  protocol_->OnBodyTimeout(*this);
  if (!output_.empty()) output_.SendTo(fd(), /*closing=*/true);
}

void TcpConnection::Run(const ConnectionTask& task) {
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
