// TcpServer puts the parts together: an Acceptor, the Reactors with their threads, and
// the workers if the model has any. It owns them all.
//
//     TcpServer server(Listen("127.0.0.1", 8080), {.threads = 4});
//     server.Start([] { return std::make_unique<Echo>(); });
//
// One thread starts, stops and destroys it. Any thread may call PostToAll().
#pragma once

#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "epoll/internal/acceptor.h"
#include "epoll/internal/reactor.h"

namespace web {

class TcpServer {
 public:
  TcpServer(UniqueFd listener, TcpOptions options);
  ~TcpServer() { Stop(Clock::duration::zero()); }

  // Starts the threads and returns. Call it once.
  void Start(ProtocolFactory make_protocol);

  // Runs `task` on every open connection. Several loops may run it at once.
  void PostToAll(const ConnectionTask& task);

  // Stops accepting, closes idle connections, and gives the others `grace` to finish.
  // Returns when all connections are closed and all threads have ended.
  void Stop(Clock::duration grace);

 private:
  void HandOver(UniqueFd socket, std::string peer);
  void StopLoops(TimePoint deadline);
  void JoinThreads();

  const TcpOptions options_;
  UniqueFd listener_;  // Start() gives it to the acceptor.
  ProtocolFactory make_protocol_;
  std::unique_ptr<ThreadPool> workers_;
  std::vector<std::shared_ptr<Reactor>> reactors_;
  std::optional<Acceptor> acceptor_;
  size_t next_reactor_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace web
