// TcpConnection adds the socket and the Protocol to a Connection.
// A *turn* is its three steps, Read(), Process() and Write(), each run once, in order.
// No step waits or throws. The class knows nothing of epoll or of threads.
#pragma once

#include "buffer/unique_fd.h"
#include "epoll/connection.h"

namespace web {

class TcpConnection : public Connection {
 public:
  using Connection::Awaited;
  using Connection::Phase;
  using Connection::Wait;

  // After this many bytes in one turn, the other connections get their turns first.
  static constexpr size_t kReadBudget = 256 * 1024;
  static constexpr size_t kWriteBudget = 1024 * 1024;
  static constexpr size_t kPausedInputLimit = 16 * 1024;

  // `socket` must be non-blocking, and `options` must outlive the connection.
  TcpConnection(UniqueFd socket, std::string peer, std::unique_ptr<Protocol> protocol,
                const TcpOptions& options, ConnectionHandle handle = {});

  void Read();
  void Process();
  void Write();

  // Runs `task`. If it throws, this logs the cause and aborts the connection.
  void Run(const ConnectionTask& task);
  void BeginShutdown();

  // For the memory budget, in support/memory_budget.cpp.
  size_t MemoryHeld() const;
  void CloseToFreeMemory();

  int fd() const { return socket_.get(); }
  Protocol& protocol() { return *protocol_; }
  Phase phase() const { return phase_; }
  bool finished() const { return phase_ == Phase::kFinished; }
  bool WantsToRead() const;
  bool WantsToWrite() const { return !output_.empty() || needs_processing_; }
  bool left_input_unread() const { return left_input_unread_; }

  // For stage 07's deadlines.
  const Wait& wait() const { return wait_; }
  TimePoint active_at() const { return active_at_; }
  uint64_t bytes_sent() const { return bytes_sent_; }
  void NoteActivity(TimePoint now) { active_at_ = now; }
  void ReportTimeout();  // Call it after a deadline has aborted the connection.

 private:
  void ReadSocket();
  void FeedProtocol();
  void OnOutputEmpty();

  bool left_input_unread_ = false;  // The last Read() may have stopped before EAGAIN.
  const UniqueFd socket_;
  std::unique_ptr<Protocol> protocol_;
  uint64_t bytes_sent_ = 0;
};

}  // namespace web
