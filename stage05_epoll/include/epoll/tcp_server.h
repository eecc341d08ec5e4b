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

#include "epoll/acceptor.h"
#include "epoll/reactor.h"

namespace web {

class TcpServer {
 public:
  TcpServer(UniqueFd listener, TcpOptions options);
  ~TcpServer();

  // Starts the threads and returns. Call it once.
  void Start(ProtocolFactory make_protocol);

  // Runs `task` on every open connection, on its own loop; then `done`, on any thread.
  void PostToAll(ConnectionTask task, Callback done = {});

  // Stops accepting, closes idle connections, and gives the others `grace` to finish.
  // Returns when all are closed. Handles stay safe to use until the destructor.
  void Stop(Clock::duration grace);

 private:
  void HandOver(UniqueFd socket, std::string peer);
  void PostToEachLoop(const std::function<void(Reactor&)>& task);

  const TcpOptions options_;
  UniqueFd listener_;  // Until Start().
  ProtocolFactory make_protocol_;
  std::unique_ptr<ThreadPool> workers_;
  std::vector<std::unique_ptr<Reactor>> reactors_;
  std::optional<Acceptor> acceptor_;
  size_t next_reactor_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace web
