// Connection is one client, as a Protocol or a task sees it: the bytes that have arrived,
// the bytes to send, and a few commands. No method here makes a system call.
//
// A Reactor owns it, and only one thread at a time uses it, so it needs no lock. To reach
// it later, or from another thread, use handle().
#pragma once

#include <memory>
#include <string>

#include "buffer/buffer.h"
#include "epoll/connection_handle.h"
#include "epoll/output_queue.h"
#include "epoll/protocol.h"
#include "epoll/tcp_options.h"

namespace web {

class Connection {
 public:
  // When this much output is waiting, we take no more requests from the client.
  static constexpr size_t kOutputLimit = 256 * 1024;

  Buffer& input() { return input_; }
  OutputQueue& output() { return output_; }
  bool IsOutputFull() const { return output_.weight() >= kOutputLimit; }
  bool is_open() const { return phase_ == Phase::kOpen || phase_ == Phase::kPaused; }
  const std::string& peer() const { return peer_; }  // The client's IP address.
  const ConnectionHandle& handle() const { return handle_; }
  TimePoint received_at() const { return received_at_; }  // When bytes last arrived.

  // Between these two calls, OnInput() is not called. Output is still sent.
  void Pause();
  void Resume();

  // Stage 07 limits the time from Start to Stop. A second Start changes nothing.
  void StartHeaderClock() { StartWaitingFor(Awaited::kHeader); }
  void StopHeaderClock() { StopWaitingFor(Awaited::kHeader); }
  void StartBodyClock() { StartWaitingFor(Awaited::kBody); }
  void StopBodyClock() { StopWaitingFor(Awaited::kBody); }

  // Replaces the protocol, after the current call into it has returned. `next` gets
  // OnOpen(), and then the input that has not been consumed.
  void SwitchProtocol(std::unique_ptr<Protocol> next);

  // Sends what is queued, then closes. Closing with unread input can destroy our last
  // reply, so this *lingers*: it reads and discards input until the client closes too.
  void Close();
  // The same without lingering, for a client that has said it will send nothing more.
  void CloseWithoutLingering();
  // Closes now, and drops what is queued.
  void Abort() { phase_ = Phase::kFinished; }

 protected:
  // The rest is for TcpConnection, which adds the socket.

  enum class Phase : uint8_t {
    kOpen,
    kPaused,     // Open, but the protocol is waiting for work on another thread.
    kClosing,    // Sending what is left.
    kLingering,  // All is sent. Discarding input until the client closes too.
    kFinished,   // The Reactor will destroy the connection when this turn ends.
  };

  // What the client must send before a deadline.
  enum class Awaited : uint8_t { kNothing, kHeader, kBody, kEndOfInput };
  struct Wait {
    Awaited what = Awaited::kNothing;
    TimePoint since{};
    uint64_t bytes = 0;  // The protocol has consumed this much input since then.
  };

  Connection(std::string peer, const TcpOptions& options, ConnectionHandle handle);
  void StartWaitingFor(Awaited what);
  void StopWaitingFor(Awaited what);

  const TcpOptions& options_;
  const ConnectionHandle handle_;
  const std::string peer_;
  std::unique_ptr<Protocol> next_protocol_;  // Null unless a switch is pending.
  Buffer input_;
  OutputQueue output_;
  TimePoint received_at_;
  TimePoint active_at_;  // When bytes last arrived or were sent.
  Wait wait_;
  Phase phase_ = Phase::kOpen;
  bool input_ended_ = false;       // The client will send nothing more.
  bool needs_processing_ = false;  // input_ may hold messages that were not processed.
};

}  // namespace web
