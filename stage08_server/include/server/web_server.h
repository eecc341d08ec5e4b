// WebServer joins an App to the network. It serves from the end of its constructor, and
// its destructor is the graceful shutdown. Only main()'s thread calls it.
#pragma once

#include "buffer/socket.h"
#include "epoll/tcp_server.h"
#include "server/app.h"
#include "server/support/start_up.h"

namespace web {

class WebServer {
 public:
  // Throws an exception that gives the cause and the fix, and leaves nothing running.
  explicit WebServer(Config config, const std::vector<Feature>& features = {});
  ~WebServer();

  const Address& address() const { return resources_.address; }

 private:
  Resources resources_;
  App app_;
  TcpServer tcp_;
};

// A whole main(): reads the flags, serves until a signal, and returns the exit status.
int RunServer(int argc, char** argv, const std::vector<Feature>& features = {});

}  // namespace web
