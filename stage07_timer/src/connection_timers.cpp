#include "timer/connection_timers.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <utility>

#include "log/logger.h"

namespace web {

std::function<std::unique_ptr<Timers>()> ConnectionTimers::Factory(Timeouts timeouts) {
  return [timeouts] { return std::make_unique<ConnectionTimers>(timeouts); };
}

// Task 4 [Scheduling]: set the timer to expire no later than the nearer deadline.
void ConnectionTimers::Update(const TcpConnection& connection) {
  const uint32_t slot = connection.handle().slot;
  const TimePoint deadline =
      std::min(IdleDeadline(connection), ArrivalDeadline(connection));
  // A deadline that has moved later is left alone: the timer expires early, once, and is
  // set again then. So a busy connection costs the heap nothing.
  if (deadline < heap_.DeadlineOf(slot).value_or(kNever)) heap_.Set(slot, deadline);
}

// Task 5 [Deadlines]: close the connection if it has really missed a deadline.
void ConnectionTimers::OnExpired(TcpConnection& connection, TimePoint now) {
  if (now >= ArrivalDeadline(connection)) {
    LOG_DEBUG("closing {}: it is sending too slowly", connection.peer());
    connection.Abort();
  } else if (now < IdleDeadline(connection)) {
    return;  // The timer expired early.
  } else if (IsStillDownloading(connection) || TryPing(connection, now)) {
    connection.NoteActivity(now);
  } else {
    LOG_DEBUG("closing {}: idle", connection.peer());
    connection.Abort();
  }
}

void ConnectionTimers::Forget(uint32_t slot) {
  heap_.Cancel(slot);  // Or it would expire for the next client in this slot.
  if (slot < records_.size()) records_[slot] = {};
}

TimePoint ConnectionTimers::IdleDeadline(const TcpConnection& connection) const {
  using Phase = TcpConnection::Phase;
  if (connection.phase() == Phase::kLingering) {
    return connection.active_at() + kLingerIdle;
  }
  // A paused connection is waiting for us, unless it has output that it does not read.
  if (connection.phase() == Phase::kPaused && !connection.WantsToWrite()) return kNever;
  if (timeouts_.idle == kOff) return kNever;
  return connection.active_at() + timeouts_.idle;
}

TimePoint ConnectionTimers::ArrivalDeadline(const TcpConnection& connection) const {
  using Awaited = TcpConnection::Awaited;
  if (connection.phase() == TcpConnection::Phase::kPaused) return kNever;
  const TcpConnection::Wait& wait = connection.wait();
  if (wait.what == Awaited::kHeader && timeouts_.header != kOff) {
    return wait.since + timeouts_.header;
  }
  if (wait.what == Awaited::kBody && timeouts_.idle != kOff) {
    // The upper limit keeps the sum below from overflowing.
    const auto bytes = static_cast<int64_t>(std::min<uint64_t>(wait.bytes, 1ULL << 40));
    return wait.since + timeouts_.idle + bytes * kTimePerBodyByte;
  }
  return wait.what == Awaited::kEndOfInput ? wait.since + kLingerTotal : kNever;
}

// The kernel may hold megabytes for a slow reader, and wake us only when a third of
// them has been sent. So we see no activity, and must ask how much the client has read.
bool ConnectionTimers::IsStillDownloading(const TcpConnection& connection) {
  int in_kernel = 0;
  if (ioctl(connection.fd(), SIOCOUTQ, &in_kernel) != 0 || in_kernel == 0) return false;
  const uint64_t delivered = connection.bytes_sent() - static_cast<uint64_t>(in_kernel);
  return std::exchange(RecordOf(connection).delivered, delivered) != delivered;
}

// Task 5 [Deadlines]: let the protocol ping, unless its last ping is still unanswered.
bool ConnectionTimers::TryPing(TcpConnection& connection, TimePoint now) {
  Record& record = RecordOf(connection);
  if (connection.phase() != TcpConnection::Phase::kOpen) return false;
  if (connection.received_at() < record.pinged_at) return false;
  record.pinged_at = now;
  return connection.protocol().OnIdle(connection);
}

ConnectionTimers::Record& ConnectionTimers::RecordOf(const TcpConnection& connection) {
  const size_t slot = connection.handle().slot;
  if (slot >= records_.size()) records_.resize(slot + 1);
  return records_[slot];
}

}  // namespace web
