// Connection is one client: its socket, its two queues of bytes and its Protocol.
// A *turn* is its three steps, Read(), Process() and Write(), each run once, in order.
//
// A Reactor owns it, and lends it to one thread at a time. So it needs no lock, and it
// knows nothing of epoll or of threads. To reach it from elsewhere, use handle().
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "buffer/buffer.h"
#include "buffer/unique_fd.h"
#include "epoll/connection_handle.h"
#include "epoll/output_queue.h"
#include "epoll/protocol.h"
#include "epoll/tcp_options.h"

namespace web {

class Connection {
 public:
  // Past this much unsent output we take no more requests from the client.
  static constexpr size_t kOutputLimit = 256 * 1024;
  // Past this much in one turn, other connections go first.
  static constexpr size_t kReadBudget = 256 * 1024;
  static constexpr size_t kWriteBudget = 1024 * 1024;

  enum class Phase : uint8_t {
    kOpen,
    kClosing,    // Sending what is left.
    kLingering,  // All is sent. Discarding input until the client closes too.
    kFinished,   // The Reactor will destroy it when the turn ends.
  };

  // `socket` must be non-blocking, and `options` must outlive the connection.
  Connection(UniqueFd socket, std::string peer, std::unique_ptr<Protocol> protocol,
             const TcpOptions& options, ConnectionHandle handle = {});

  // ---- For the Protocol, and for tasks.

  Buffer& input() { return input_; }
  OutputQueue& output() { return output_; }
  bool IsOutputFull() const { return output_.size() >= kOutputLimit; }
  const std::string& peer() const { return peer_; }  // The client's IP address.
  ConnectionHandle handle() const { return handle_; }

  // While paused, nothing is read and OnInput() is not called. Output is still sent.
  void Pause() { paused_ = true; }
  void Resume();

  // Stage 07 limits how long a message's header may take to arrive. That time runs from
  // Start to Stop. A second Start changes nothing.
  void StartHeaderClock();
  void StopHeaderClock() { waiting_since_.reset(); }

  // Sends what is queued, then closes. Closing a socket with unread input resets it,
  // which can destroy our last reply on its way; so this lingers until the client closes.
  void Close();
  // The same without lingering, for a client that has said it will send nothing more.
  void CloseWithoutLingering();
  // Closes now, and drops what is queued.
  void Abort() { phase_ = Phase::kFinished; }

  // ---- For the Reactor.

  void Read();
  void Process();
  void Write();

  // Runs `task`. If it throws, only this connection suffers.
  void Run(const ConnectionTask& task);
  void BeginShutdown();

  int fd() const { return socket_.get(); }
  Protocol& protocol() { return *protocol_; }
  Phase phase() const { return phase_; }
  bool finished() const { return phase_ == Phase::kFinished; }
  bool WantsToRead() const;
  bool WantsToWrite() const { return !output_.empty() || has_backlog_; }
  bool left_input_unread() const { return left_input_unread_; }

  // ---- For the Timers.

  bool paused() const { return paused_; }
  TimePoint received_at() const { return received_at_; }  // Just after the last read.
  TimePoint active_at() const { return active_at_; }      // The last activity.
  // Since when it has waited for a header, or has lingered.
  std::optional<TimePoint> waiting_since() const { return waiting_since_; }
  uint64_t bytes_sent() const { return bytes_sent_; }
  void NoteActivity(TimePoint now) { active_at_ = now; }  // No longer idle.

 private:
  void FeedProtocol();
  void FinishClosing();

  const TcpOptions& options_;
  const ConnectionHandle handle_;
  const std::string peer_;
  const std::unique_ptr<Protocol> protocol_;
  Buffer input_;
  OutputQueue output_;
  TimePoint received_at_;
  TimePoint active_at_;
  std::optional<TimePoint> waiting_since_;
  uint64_t bytes_sent_ = 0;
  const UniqueFd socket_;
  Phase phase_ = Phase::kOpen;
  bool paused_ = false;
  bool should_linger_ = true;
  bool input_ended_ = false;        // The client has closed its sending side.
  bool left_input_unread_ = false;  // Read() stopped for its budget.
  bool has_backlog_ = false;        // Process() stopped for a full output.
};

}  // namespace web
