// A whole reactor in one file, to read before the library: one thread, one epoll, any
// number of clients, and each gets back what it sends.
//
//     echo_reactor lt|et [PORT]
#include <fcntl.h>
#include <sys/epoll.h>

#include <iostream>
#include <map>
#include <string>

#include "buffer/buffer.h"
#include "buffer/socket.h"

using namespace web;

struct Client {
  UniqueFd socket;
  Buffer unsent;
};

class EchoReactor {
 public:
  EchoReactor(UniqueFd listener, bool edge_triggered)
      : listener_(std::move(listener)), edge_triggered_(edge_triggered) {
    fcntl(listener_.get(), F_SETFL, fcntl(listener_.get(), F_GETFL) | O_NONBLOCK);
    Watch(EPOLL_CTL_ADD, listener_.get(), EPOLLIN);
  }

  // The reactor pattern: wait until something is ready, call its handler, repeat.
  [[noreturn]] void Run() {
    epoll_event ready[64];
    while (true) {
      const int count = epoll_wait(epoll_.get(), ready, 64, -1);
      for (int i = 0; i < count; ++i) {
        const int fd = ready[i].data.fd;
        if (fd == listener_.get()) {
          AcceptClients();
        } else if (!Echo(clients_.at(fd))) {
          clients_.erase(fd);  // Closing the socket takes it out of epoll too.
        }
      }
    }
  }

 private:
  void Watch(int operation, int fd, uint32_t events) {
    if (edge_triggered_) events |= EPOLLET;
    epoll_event event{.events = events, .data = {.fd = fd}};
    Check(epoll_ctl(epoll_.get(), operation, fd, &event), "epoll_ctl");
  }

  void AcceptClients() {
    do {
      const int fd = accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK);
      if (fd < 0) return;
      clients_[fd].socket.Reset(fd);
      Watch(EPOLL_CTL_ADD, fd, EPOLLIN);
    } while (edge_triggered_);  // ET tells us once, however many are waiting.
  }

  // Returns false when the client should be closed.
  bool Echo(Client& client) {
    const int fd = client.socket.get();
    if (!client.unsent.empty()) {  // We were waiting for room to write.
      if (!Send(client)) return false;
      if (client.unsent.empty()) Watch(EPOLL_CTL_MOD, fd, EPOLLIN);
      return true;
    }
    do {
      const ssize_t received = client.unsent.ReadFrom(fd);
      if (received < 0 && errno == EAGAIN) return true;
      if (received <= 0 || !Send(client)) return false;
    } while (edge_triggered_ && client.unsent.empty());  // ET: go on until EAGAIN.

    // The client reads too slowly. Stop reading until our output is sent.
    if (!client.unsent.empty()) Watch(EPOLL_CTL_MOD, fd, EPOLLOUT);
    return true;
  }

  // Sends as much as the socket will take. Returns false if the client has gone.
  static bool Send(Client& client) {
    while (!client.unsent.empty()) {
      const std::string_view bytes = client.unsent.Peek();
      const ssize_t sent =
          send(client.socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0) return errno == EAGAIN;
      client.unsent.Consume(static_cast<size_t>(sent));
    }
    return true;
  }

  const UniqueFd epoll_{Check(epoll_create1(0), "epoll_create1")};
  const UniqueFd listener_;
  const bool edge_triggered_;
  std::map<int, Client> clients_;
};

int main(int argc, char** argv) try {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode != "lt" && mode != "et") {
    throw std::runtime_error("usage: echo_reactor lt|et [PORT]");
  }
  UniqueFd listener = Listen("127.0.0.1", argc > 2 ? std::stoi(argv[2]) : 8080);
  std::cout << "listening on " << Address::OfSocket(listener.get()).ToString()
            << std::endl;
  EchoReactor(std::move(listener), mode == "et").Run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
