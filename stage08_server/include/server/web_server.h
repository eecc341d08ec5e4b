// WebServer wires the eight stages together, and does nothing itself. It serves from the
// end of its constructor, and its destructor is the graceful shutdown.
// main() owns it, and only that thread calls it.
#pragma once

#include <memory>
#include <optional>

#include "buffer/socket.h"
#include "epoll/tcp_server.h"
#include "http/http_session.h"
#include "server/accounts/accounts.h"
#include "server/config.h"
#include "server/pages/layout.h"
#include "server/uploads/upload_store.h"
#include "sqlpool/private_database.h"

namespace web {

class WebServer {
 public:
  // Throws an exception that gives the cause and the fix, and leaves nothing running.
  explicit WebServer(Config config);
  ~WebServer();

  const Address& address() const { return address_; }

 private:
  void SetUpAccounts();

  // Members are destroyed from the last to the first, so each may use those above it.
  // The pools come after tcp_, since their workers post replies to its loops.
  const Config config_;
  Address address_;
  const StaticFiles files_;
  std::optional<PrivateDatabase> private_database_;
  std::unique_ptr<SqlPool> sql_;
  std::optional<Accounts> accounts_;
  std::optional<UploadStore> uploads_;
  Layout layout_;
  HttpSite site_;
  std::optional<TcpServer> tcp_;
  std::optional<ThreadPool> hashing_;  // Its tasks keep a core busy.
  std::optional<ThreadPool> waiting_;  // Its tasks wait, for SQL or for the disk.
};

}  // namespace web
