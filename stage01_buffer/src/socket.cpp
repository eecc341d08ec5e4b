#include "buffer/socket.h"

#include <arpa/inet.h>
#include <netdb.h>

#include <cstring>
#include <stdexcept>

namespace web {

namespace {

UniqueFd NewSocket(const Address& address) {
  const int fd = socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return UniqueFd(Check(fd, "socket"));
}

}  // namespace

Address Address::Resolve(const std::string& host, uint16_t port) {
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int error =
      getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
  if (error != 0) {
    throw std::runtime_error("cannot find the address '" + host +
                             "': " + gai_strerror(error));
  }
  Address address;
  address.size = found->ai_addrlen;
  std::memcpy(&address.storage, found->ai_addr, address.size);
  freeaddrinfo(found);
  return address;
}

Address Address::OfSocket(int fd) {
  Address address;
  Check(getsockname(fd, address.raw(), &address.size), "getsockname");
  return address;
}

std::string Address::host() const {
  char text[INET6_ADDRSTRLEN];
  if (storage.ss_family == AF_INET) {
    const in_addr& ip = reinterpret_cast<const sockaddr_in&>(storage).sin_addr;
    return inet_ntop(AF_INET, &ip, text, sizeof text);
  }
  const in6_addr& ip = reinterpret_cast<const sockaddr_in6&>(storage).sin6_addr;
  // An IPv6 listener sees the IPv4 client 1.2.3.4 as ::ffff:1.2.3.4.
  if (IN6_IS_ADDR_V4MAPPED(&ip)) {
    return inet_ntop(AF_INET, &ip.s6_addr[12], text, sizeof text);
  }
  return inet_ntop(AF_INET6, &ip, text, sizeof text);
}

uint16_t Address::port() const {
  // Both families keep the port in the same place.
  return ntohs(reinterpret_cast<const sockaddr_in&>(storage).sin_port);
}

std::string Address::ToString() const {
  const std::string ip = host();
  const bool is_v6 = ip.find(':') != std::string::npos;
  return (is_v6 ? "[" + ip + "]:" : ip + ":") + std::to_string(port());
}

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
