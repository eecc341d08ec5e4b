// Epoller owns one epoll instance and wraps its system calls. Each descriptor is
// registered with a pointer, and the kernel hands that pointer back with its events.
// An EventLoop owns it, and only that loop's thread calls it.
#pragma once

#include <sys/epoll.h>

#include <array>
#include <cstdint>
#include <span>

#include "buffer/unique_fd.h"

namespace web {

class Epoller {
 public:
  Epoller();

  // These two throw if the kernel refuses.
  void Add(int fd, uint32_t events, void* pointer);
  void Modify(int fd, uint32_t events, void* pointer);
  void Remove(int fd);

  // Waits for events, for ever if `timeout_ms` is -1. The result may be empty, and lasts
  // until the next call.
  std::span<const epoll_event> Wait(int timeout_ms);

 private:
  UniqueFd epoll_;
  std::array<epoll_event, 256> ready_{};  // Any more are reported by the next Wait().
};

}  // namespace web
