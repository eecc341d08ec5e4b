// A Protocol gives meaning to one connection's bytes. The connection owns it.
// Calls may come from different threads, but never two at once, and none may block.
#pragma once

#include <functional>
#include <memory>

namespace web {

class Connection;

class Protocol {
 public:
  virtual ~Protocol() = default;

  // Called once, before any other method.
  virtual void OnOpen(Connection& /*connection*/) {}

  // Takes at most one message from connection.input(), and acts on it. Returns true to be
  // called again, or false if it needs more input. It must limit a message's size.
  virtual bool OnInput(Connection& connection) = 0;

  // Called in each turn while the connection is paused and the client has stopped
  // sending. The client may have gone, or may still be waiting for its reply.
  virtual void OnInputEnded(Connection& /*connection*/) {}

  // Called after each turn that leaves no output waiting. A long reply can add more now.
  virtual void OnOutputSent(Connection& /*connection*/) {}

  // The idle timeout has passed. Send a ping and return true to give the client one more
  // period to answer in, or return false to have it closed. HTTP has no ping.
  virtual bool OnIdle(Connection& /*connection*/) { return false; }

  // A body came too slowly, and the connection is closing. A short refusal that you
  // queue is sent if the socket has room.
  virtual void OnBodyTimeout(Connection& /*connection*/) {}

  // The server is stopping. Return true to finish some work first, and close the
  // connection after it; or return false to have it closed once its output is sent.
  virtual bool OnShutdown(Connection& /*connection*/) { return false; }

  // The bytes that the protocol keeps outside the connection's input and output.
  virtual size_t MemoryHeld() const { return 0; }

  // The server is short of memory, and will close this connection. Free what
  // MemoryHeld() counts. A short refusal that you queue is still sent.
  virtual void OnOverBudget(Connection& /*connection*/) {}
};

// Called for each new connection, by several threads at once.
using ProtocolFactory = std::function<std::unique_ptr<Protocol>()>;

}  // namespace web
