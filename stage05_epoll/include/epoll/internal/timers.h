// Timers keeps the deadlines of one loop's connections. Stage 07 implements it.
// Each Reactor owns one, and only that loop's thread calls it.
#pragma once

#include <cstdint>
#include <optional>

#include "epoll/internal/tcp_connection.h"

namespace web {

class Timers {
 public:
  virtual ~Timers() = default;

  // Update() is called after each turn, and Forget() when a connection is destroyed.
  virtual void Update(const TcpConnection& connection) = 0;
  virtual void Forget(uint32_t slot) = 0;

  // The loop sleeps no longer than this.
  virtual std::optional<TimePoint> NextDeadline() const = 0;

  // The slot of one connection whose deadline has passed. The loop will pass that
  // connection to OnExpired() as soon as no worker has it.
  virtual std::optional<uint32_t> PopExpired(TimePoint now) = 0;
  virtual void OnExpired(TcpConnection& connection, TimePoint now) = 0;
};

}  // namespace web
