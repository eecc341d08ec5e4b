// Converts between an Address and its text.
#include <arpa/inet.h>
#include <netdb.h>

#include <cstring>
#include <stdexcept>

#include "buffer/socket.h"

namespace web {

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

}  // namespace web
