// Acceptor takes new clients from a listening socket, which it owns, and passes them on.
// The TcpServer owns it, and it runs on the first loop's thread.
#pragma once

#include <functional>
#include <string>

#include "buffer/unique_fd.h"
#include "epoll/channel.h"
#include "epoll/tcp_options.h"

namespace web {

class Acceptor {
 public:
  // Gets a non-blocking socket and the client's IP address.
  using Handler = std::function<void(UniqueFd socket, std::string peer)>;

  Acceptor(EventLoop& loop, UniqueFd listener, Trigger trigger, Handler handler);

 private:
  void OnListenerReady();
  void AcceptWaitingClients();
  void PauseAccepting();
  void ResumeAccepting();

  const UniqueFd listener_;
  const UniqueFd alarm_;  // A timerfd that ends a pause.
  const uint32_t events_;
  const Handler handler_;
  Channel listener_channel_;
  Channel alarm_channel_;
  TimePoint next_warning_{};
};

}  // namespace web
