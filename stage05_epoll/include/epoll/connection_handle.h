// ConnectionHandle names a connection for work that finishes later. By then a pointer
// might dangle, and the descriptor might be another client's. A slot is reused too, but
// never with the same generation.
// It owns nothing. Any thread may copy and use it, even after the server has gone.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace web {

class Connection;
class Reactor;

using ConnectionTask = std::function<void(Connection&)>;

struct ConnectionHandle {
  // The connection's loop will run `task`, unless the connection has closed by then.
  void Post(ConnectionTask task) const;

  std::weak_ptr<Reactor> reactor{};
  uint32_t slot = 0;
  uint32_t generation = 0;
};

}  // namespace web
