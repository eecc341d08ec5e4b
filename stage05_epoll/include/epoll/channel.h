// A Channel ties a descriptor to the function that handles its events. It is the object
// behind epoll_data.ptr, so the loop needs no table to find a handler.
//
// It does not own the descriptor, and must be destroyed before that is closed. Only the
// loop's thread may use it, and no handler may destroy another Channel: the batch of
// events that is being handled may still point to it.
#pragma once

#include <cstdint>
#include <functional>

#include "epoll/event_loop.h"

namespace web {

class Channel {
 public:
  using Handler = std::function<void(uint32_t events)>;

  Channel(EventLoop& loop, int fd, Handler handler)
      : loop_(loop), handler_(std::move(handler)), fd_(fd) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // Asks for `events`, with no system call if they are what was last asked for.
  void Watch(uint32_t events);

  // Always makes the system call. That enables a descriptor again after EPOLLONESHOT.
  // Under EPOLLET it makes epoll report once more what is still ready.
  void Rearm(uint32_t events);

  void Handle(uint32_t events) const { handler_(events); }

 private:
  EventLoop& loop_;
  const Handler handler_;
  const int fd_;
  uint32_t events_ = 0;
  bool added_ = false;
};

}  // namespace web
