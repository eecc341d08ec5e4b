// A Protocol gives meaning to one connection's bytes; the reactor itself knows of none.
// The Connection owns it. Calls may come from different threads, but never two at once,
// and none may block.
#pragma once

#include <functional>
#include <memory>

namespace web {

class Connection;

class Protocol {
 public:
  virtual ~Protocol() = default;

  // The client has just connected.
  virtual void OnOpen(Connection& /*connection*/) {}

  // Takes at most one message from connection.input(), and acts on it. Returns true to be
  // called again, or false if it needs more input. It must limit a message's size.
  virtual bool OnInput(Connection& connection) = 0;

  // Nothing has happened for a while. Send a ping and return true to give the client one
  // more period to answer in, or return false to have it closed. HTTP has no ping.
  virtual bool OnIdle(Connection& /*connection*/) { return false; }

  // The server is stopping. Return true to finish some work first, and close the
  // connection after it; or return false to have it closed once its output is sent.
  virtual bool OnShutdown(Connection& /*connection*/) { return false; }
};

// Called for each new connection, by several threads at once.
using ProtocolFactory = std::function<std::unique_ptr<Protocol>()>;

}  // namespace web
