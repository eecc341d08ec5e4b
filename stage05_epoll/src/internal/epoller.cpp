#include "epoll/internal/epoller.h"

namespace web {

Epoller::Epoller() : epoll_(Check(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")) {}

void Epoller::Add(int fd, uint32_t events, void* pointer) {
  epoll_event event{.events = events, .data = {.ptr = pointer}};
  Check(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event), "epoll add");
}

void Epoller::Modify(int fd, uint32_t events, void* pointer) {
  epoll_event event{.events = events, .data = {.ptr = pointer}};
  Check(epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, fd, &event), "epoll modify");
}

void Epoller::Remove(int fd) { epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, fd, nullptr); }

// Task 1 [EpollerTest]: wait, and return the events that are ready.
std::span<const epoll_event> Epoller::Wait(int timeout_ms) {
  const int count = epoll_wait(epoll_.get(), ready_.data(),
                               static_cast<int>(ready_.size()), timeout_ms);
  if (count < 0 && errno == EINTR) return {};  // A signal, or a debugger.
  return {ready_.data(), static_cast<size_t>(Check(count, "epoll_wait"))};
}

}  // namespace web
