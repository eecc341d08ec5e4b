#include "server/support/tune_listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <string_view>

namespace web {

namespace {

// If the kernel refuses, we are only slower.
void SetTcpOption(const UniqueFd& socket, int option, int value) {
  setsockopt(socket.get(), IPPROTO_TCP, option, &value, sizeof value);
}

}  // namespace

void DeferAccept(const UniqueFd& listener, const Timeouts& timeouts) {
  for (const Clock::duration timeout : {timeouts.idle, timeouts.header}) {
    if (timeout > Clock::duration::zero() && timeout < std::chrono::seconds(10)) return;
  }
  SetTcpOption(listener, TCP_DEFER_ACCEPT, 1);  // In seconds.
}

void ShortenPacedQueues(const UniqueFd& listener) {
  char name[32] = {};
  socklen_t size = sizeof name - 1;
  getsockopt(listener.get(), IPPROTO_TCP, TCP_CONGESTION, name, &size);
  if (std::string_view(name) != "bbr") return;
  // No less than two of loopback's packets. A part of one that waits for more (MSG_MORE)
  // would otherwise fill the queue by itself, and stall the reply for 200 ms.
  SetTcpOption(listener, TCP_NOTSENT_LOWAT, 128 * 1024);
}

}  // namespace web
