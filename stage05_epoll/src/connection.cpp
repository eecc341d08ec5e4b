#include "epoll/connection.h"

namespace web {

Connection::Connection(std::string peer, const TcpOptions& options,
                       ConnectionHandle handle)
    : options_(options),
      handle_(std::move(handle)),
      peer_(std::move(peer)),
      received_at_(options.now()),
      active_at_(received_at_) {}

void Connection::Pause() {
  if (phase_ == Phase::kOpen) phase_ = Phase::kPaused;
}

void Connection::Resume() {
  if (phase_ != Phase::kPaused) return;
  phase_ = Phase::kOpen;
  needs_processing_ = true;
  // The delay was ours, so it does not count towards the client's deadlines.
  const TimePoint now = options_.now();
  wait_.since += now - active_at_;
  active_at_ = now;
}

void Connection::StartWaitingFor(Awaited what) {
  if (wait_.what != what) wait_ = {.what = what, .since = options_.now()};
}

void Connection::StopWaitingFor(Awaited what) {
  if (wait_.what == what) wait_ = {};
}

void Connection::SwitchProtocol(std::unique_ptr<Protocol> next) {
  next_protocol_ = std::move(next);
  Resume();
  needs_processing_ = true;
  wait_ = {};
}

void Connection::Close() {
  if (!is_open()) return;
  phase_ = Phase::kClosing;
  wait_ = {};
}

void Connection::CloseWithoutLingering() {
  if (is_open()) input_ended_ = true;
  Close();
}

}  // namespace web
