// The choices that a TcpServer is made with. Nothing changes them afterwards, so any
// thread may read them.
#pragma once

#include <sys/epoll.h>

#include <cstdint>
#include <functional>
#include <memory>

#include "epoll/clock.h"

namespace web {

// Level: epoll reports a socket for as long as it is ready. Edge: only when it changes.
enum class Trigger { kLevel, kEdge };

inline uint32_t EpollFlag(Trigger trigger) {
  return trigger == Trigger::kEdge ? uint32_t{EPOLLET} : 0;
}

// Which thread runs each of a connection's three steps.
enum class Model {
  //            read     process  write
  kLoops,     // loop     loop     loop      one loop per thread
  kPool,      // worker   worker   worker    one loop and a thread pool
  kProactor,  // loop     worker   loop      one loop and a thread pool
};

class Timers;

struct TcpOptions {
  size_t loops() const { return model == Model::kLoops ? threads : 1; }

  Model model = Model::kLoops;
  size_t threads = 1;  // Loops, or workers.
  Trigger listen_trigger = Trigger::kLevel;
  Trigger connection_trigger = Trigger::kLevel;
  std::function<std::unique_ptr<Timers>()> make_timers{};  // Without it, no deadlines.
  TimePoint (*now)() = Clock::now;                         // Tests pass their own.
  size_t memory_budget = 128 * 1024 * 1024;  // Bytes. The loops share it equally.
};

}  // namespace web
