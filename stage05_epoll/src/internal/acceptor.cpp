#include "epoll/internal/acceptor.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/timerfd.h>

#include <cstring>

#include "buffer/socket.h"
#include "log/logger.h"

namespace web {

namespace {

constexpr int kAcceptBudget = 64;  // Then the connected clients get their turns.
constexpr itimerspec kPause = {.it_interval = {}, .it_value = {0, 100'000'000}};  // 0.1 s

bool IsOutOfResources(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM;
}

}  // namespace

Acceptor::Acceptor(EventLoop& loop, UniqueFd listener, Trigger trigger, Handler handler)
    : listener_(std::move(listener)),
      alarm_(Check(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create")),
      events_(EPOLLIN | EpollFlag(trigger)),
      handler_(std::move(handler)),
      listener_channel_(loop, listener_.get(), [this](uint32_t) { OnListenerReady(); }),
      alarm_channel_(loop, alarm_.get(), [this](uint32_t) { ResumeAccepting(); }) {
  const int fd = listener_.get();
  Check(fcntl(fd, F_SETFL, Check(fcntl(fd, F_GETFL), "fcntl") | O_NONBLOCK), "fcntl");
  // We gather our output ourselves, so the kernel need not hold small packets back.
  // Accepted sockets inherit this.
  const int on = 1;
  Check(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "TCP_NODELAY");
  listener_channel_.Watch(events_);
  alarm_channel_.Watch(EPOLLIN | EPOLLET);  // Under ET we need not read it.
}

void Acceptor::OnListenerReady() {
  try {
    AcceptWaitingClients();
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;
    PauseAccepting();  // Only the client that we were accepting is lost.
  }
}

// Task 3 [AcceptorTest]: accept until none is waiting, and under ET leave none behind.
void Acceptor::AcceptWaitingClients() {
  for (int i = 0; i < kAcceptBudget; ++i) {
    Address peer;
    UniqueFd socket(
        accept4(listener_.get(), peer.raw(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket) {
      handler_(std::move(socket), peer.host());
    } else if (errno == EAGAIN) {
      return;
    } else if (IsOutOfResources(errno)) {
      PauseAccepting();
      return;
    }  // Any other error belongs to that one client, which has gone.
  }
  listener_channel_.Rearm(events_);  // More may wait, and ET would not say so again.
}

// The client that we could not accept is still waiting, so under LT the loop would spin.
void Acceptor::PauseAccepting() {
  const char* const cause = std::strerror(errno);
  if (Clock::now() >= next_warning_) {
    LOG_WARN("cannot accept: {}; new clients must wait (see ulimit -n)", cause);
    next_warning_ = Clock::now() + std::chrono::minutes(1);
  }
  listener_channel_.Watch(0);
  timerfd_settime(alarm_.get(), 0, &kPause, nullptr);
}

void Acceptor::ResumeAccepting() { listener_channel_.Watch(events_); }

}  // namespace web
