#include "timer/connection_timers.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "log/logger.h"

namespace web {

std::function<std::unique_ptr<Timers>()> ConnectionTimers::Factory(Timeouts timeouts) {
  return [timeouts] { return std::make_unique<ConnectionTimers>(timeouts); };
}

// Task 4 [Scheduling]: make sure that the heap rings no later than the nearer deadline.
void ConnectionTimers::Update(const Connection& connection) {
  const uint32_t slot = connection.handle().slot;
  const TimePoint deadline =
      std::min(IdleDeadline(connection), HeaderDeadline(connection));
  // A deadline that has moved later is left alone: the timer rings early, once, and is
  // set again then. So a busy connection costs the heap nothing.
  if (deadline < heap_.DeadlineOf(slot).value_or(kNever)) heap_.Set(slot, deadline);
}

// Task 5 [Deadlines]: close the connection if it is really overdue and has no excuse.
void ConnectionTimers::OnExpired(Connection& connection, TimePoint now) {
  if (now >= HeaderDeadline(connection)) {
    LOG_DEBUG("closing {}: its header, or its closing, took too long", connection.peer());
    connection.Abort();
  } else if (now < IdleDeadline(connection)) {
    return;  // The timer rang early.
  } else if (IsStillDownloading(connection) || TryPing(connection, now)) {
    connection.NoteActivity(now);
  } else {
    LOG_DEBUG("closing {}: idle", connection.peer());
    connection.Abort();
  }
}

void ConnectionTimers::Forget(uint32_t slot) {
  heap_.Cancel(slot);  // Or it would ring for whoever has the slot next.
  if (slot < records_.size()) records_[slot] = {};
}

const Timeouts& ConnectionTimers::TimeoutsFor(const Connection& connection) const {
  return connection.phase() == Connection::Phase::kLingering ? kLingering : timeouts_;
}

TimePoint ConnectionTimers::IdleDeadline(const Connection& connection) const {
  const Clock::duration timeout = TimeoutsFor(connection).idle;
  // A paused connection is waiting for us, not we for it.
  if (timeout == Clock::duration::zero() || connection.paused()) return kNever;
  return connection.active_at() + timeout;
}

TimePoint ConnectionTimers::HeaderDeadline(const Connection& connection) const {
  const Clock::duration timeout = TimeoutsFor(connection).header;
  const std::optional<TimePoint> since = connection.waiting_since();
  return since && timeout != Clock::duration::zero() ? *since + timeout : kNever;
}

// The kernel may hold megabytes for a slow reader, and wake us only when a third has
// gone. We then see no activity for seconds, so we ask how far the client has got.
bool ConnectionTimers::IsStillDownloading(const Connection& connection) {
  int in_kernel = 0;
  if (ioctl(connection.fd(), SIOCOUTQ, &in_kernel) != 0 || in_kernel == 0) return false;
  const uint64_t delivered = connection.bytes_sent() - static_cast<uint64_t>(in_kernel);
  return std::exchange(RecordOf(connection).delivered, delivered) != delivered;
}

// Task 5 [Deadlines]: let the protocol ping, unless its last ping is still unanswered.
bool ConnectionTimers::TryPing(Connection& connection, TimePoint now) {
  Record& record = RecordOf(connection);
  if (connection.phase() != Connection::Phase::kOpen) return false;
  if (connection.received_at() < record.pinged_at) return false;
  record.pinged_at = now;
  return connection.protocol().OnIdle(connection);
}

ConnectionTimers::Record& ConnectionTimers::RecordOf(const Connection& connection) {
  const size_t slot = connection.handle().slot;
  if (slot >= records_.size()) records_.resize(slot + 1);
  return records_[slot];
}

}  // namespace web
