// ConnectionTimers closes a connection when it has missed one of two deadlines.
//
//   idle      Nothing was read or sent for a while. Any activity starts this again.
//   arrival   A header or a body is arriving too slowly. Activity does not start this
//             again, or a client could stay for ever by sending a byte now and then.
//
//     options.make_timers = ConnectionTimers::Factory({.idle = 60s, .header = 10s});
//
// Each Reactor owns one, and only that loop's thread calls it.
#pragma once

#include <vector>

#include "epoll/internal/timers.h"
#include "timer/timer_heap.h"

namespace web {

struct Timeouts {  // Zero turns a timeout off.
  Clock::duration idle = std::chrono::seconds(60);
  Clock::duration header = std::chrono::seconds(10);
};

class ConnectionTimers : public Timers {
 public:
  // While we linger, a client may be silent for 2 s, and must close within 30 s.
  static constexpr std::chrono::seconds kLingerIdle{2};
  static constexpr std::chrono::seconds kLingerTotal{30};

  // A body may take the idle timeout, plus this for each byte: 500 bytes in a second.
  static constexpr std::chrono::milliseconds kTimePerBodyByte{2};

  explicit ConnectionTimers(Timeouts timeouts) : timeouts_(timeouts) {}
  static std::function<std::unique_ptr<Timers>()> Factory(Timeouts timeouts);

  void Update(const TcpConnection& connection) override;
  void Forget(uint32_t slot) override;
  std::optional<TimePoint> NextDeadline() const override { return heap_.NextDeadline(); }
  std::optional<uint32_t> PopExpired(TimePoint now) override {
    return heap_.PopExpired(now);
  }
  void OnExpired(TcpConnection& connection, TimePoint now) override;

 private:
  static constexpr TimePoint kNever = TimePoint::max();
  static constexpr Clock::duration kOff = Clock::duration::zero();

  // What we saw of a connection when it last seemed idle.
  struct Record {
    TimePoint pinged_at = TimePoint::min();
    uint64_t delivered = 0;  // Bytes that the client had acknowledged.
  };

  TimePoint IdleDeadline(const TcpConnection& connection) const;
  TimePoint ArrivalDeadline(const TcpConnection& connection) const;
  bool IsStillDownloading(const TcpConnection& connection);
  bool TryPing(TcpConnection& connection, TimePoint now);
  Record& RecordOf(const TcpConnection& connection);

  const Timeouts timeouts_;
  TimerHeap heap_;               // Its ids are the connections' slots.
  std::vector<Record> records_;  // By slot. It grows when needed.
};

}  // namespace web
