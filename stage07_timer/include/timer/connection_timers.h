// ConnectionTimers closes connections that have overstayed one of two deadlines.
//
//   idle     Nothing was read or sent for this long. Any activity starts it again.
//   header   A header has been arriving for this long. Activity does not help, or a
//            client could hold its place for ever by sending a byte now and then.
//
//     options.make_timers = ConnectionTimers::Factory({.idle = 60s, .header = 10s});
//
// Each Reactor owns one, and only that loop's thread calls it.
#pragma once

#include <vector>

#include "epoll/timers.h"
#include "timer/timer_heap.h"

namespace web {

struct Timeouts {  // Zero turns one off.
  Clock::duration idle = std::chrono::seconds(60);
  Clock::duration header = std::chrono::seconds(10);
};

class ConnectionTimers : public Timers {
 public:
  // While it lingers, a client may be silent for 2 s, and may take 30 s in all.
  static constexpr Timeouts kLingering = {.idle = std::chrono::seconds(2),
                                          .header = std::chrono::seconds(30)};

  explicit ConnectionTimers(Timeouts timeouts) : timeouts_(timeouts) {}
  static std::function<std::unique_ptr<Timers>()> Factory(Timeouts timeouts);

  void Update(const Connection& connection) override;
  void Forget(uint32_t slot) override;
  std::optional<TimePoint> NextDeadline() const override { return heap_.NextDeadline(); }
  std::optional<uint32_t> PopExpired(TimePoint now) override {
    return heap_.PopExpired(now);
  }
  void OnExpired(Connection& connection, TimePoint now) override;

 private:
  static constexpr TimePoint kNever = TimePoint::max();

  // What we saw of a connection when it last seemed idle.
  struct Record {
    TimePoint pinged_at = TimePoint::min();
    uint64_t delivered = 0;
  };

  const Timeouts& TimeoutsFor(const Connection& connection) const;
  TimePoint IdleDeadline(const Connection& connection) const;
  TimePoint HeaderDeadline(const Connection& connection) const;
  bool IsStillDownloading(const Connection& connection);
  bool TryPing(Connection& connection, TimePoint now);
  Record& RecordOf(const Connection& connection);

  const Timeouts timeouts_;
  TimerHeap heap_;               // Its ids are the connections' slots.
  std::vector<Record> records_;  // By slot; grows on demand.
};

}  // namespace web
