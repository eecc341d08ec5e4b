#include "buffer/socket.h"

#include <cerrno>

namespace web {

namespace {

UniqueFd NewSocket(const Address& address) {
  const int fd = socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return UniqueFd(Check(fd, "socket"));
}

}  // namespace

UniqueFd Listen(const std::string& host, uint16_t port) {
  Address address = Address::Resolve(host, port);
  const std::string what = "cannot listen on " + address.ToString();
  UniqueFd listener = NewSocket(address);

  // Without this, a restarted server could not use its port for about a minute.
  const int on = 1;
  Check(setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), what);
  Check(bind(listener.get(), address.raw(), address.size), what);
  // Ask for a long queue of waiting clients; the limit is net.core.somaxconn.
  Check(listen(listener.get(), 65535), what);
  return listener;
}

UniqueFd Accept(const UniqueFd& listener) {
  while (true) {
    const int fd = accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (fd < 0 && (errno == EINTR || errno == ECONNABORTED)) continue;
    return UniqueFd(Check(fd, "accept"));
  }
}

UniqueFd Connect(const std::string& host, uint16_t port) {
  Address address = Address::Resolve(host, port);
  const std::string what = "cannot connect to " + address.ToString();
  UniqueFd client = NewSocket(address);
  Check(connect(client.get(), address.raw(), address.size), what);
  return client;
}

// Task 6 [SendAll]: keep sending until every byte has gone, and survive a closed peer.
bool SendAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    // Without MSG_NOSIGNAL, sending to a peer that has gone kills the process.
    const ssize_t sent = send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(sent));
  }
  return true;
}

}  // namespace web
