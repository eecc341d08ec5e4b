// What several of this stage's test files share.
#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <mutex>

#include "epoll/internal/tcp_connection.h"
#include "support/bytes.h"
#include "support/client.h"
#include "support/eventually.h"
#include "support/socket_pair.h"

namespace web {

inline const auto kModels =
    testing::Values(Model::kLoops, Model::kPool, Model::kProactor);
inline const auto kTriggers = testing::Values(Trigger::kLevel, Trigger::kEdge);

inline std::string NameOf(Trigger trigger) {
  return trigger == Trigger::kLevel ? "lt" : "et";
}
inline std::string NameOf(Model model) {
  return model == Model::kLoops ? "loops" : model == Model::kPool ? "pool" : "proactor";
}

// More than the kernel will hold for a client that is not reading.
inline const std::string& BigReply() {
  static const std::string bytes = [] {
    const std::string block = RandomBytes(100'003);
    std::string all;
    while (all.size() < 8 * 1024 * 1024) all += block;
    return all;
  }();
  return bytes;
}

inline UniqueFd NonBlocking(UniqueFd socket) {
  Check(fcntl(socket.get(), F_SETFL, O_NONBLOCK), "fcntl");
  return socket;
}

// A connection's two ends. The server's is non-blocking.
struct Ends {
  static Ends Tcp() {
    const UniqueFd listener = Listen("127.0.0.1", 0);
    Client client(Address::OfSocket(listener.get()).port());
    return {NonBlocking(Accept(listener)), std::move(client)};
  }

  // Unlike TCP, this has delivered its bytes by the time that send() returns.
  static Ends Local() {
    SocketPair pair;
    const int size = 512 * 1024;
    Check(setsockopt(pair.theirs.get(), SOL_SOCKET, SO_SNDBUF, &size, sizeof size),
          "size");
    return {NonBlocking(std::move(pair.ours)), Client(std::move(pair.theirs))};
  }

  UniqueFd server;
  Client client;
};

// More than one turn may read, and little enough to wait in Ends::Local() all at once.
inline constexpr size_t kFlood = TcpConnection::kReadBudget + 2 * Buffer::kSpillSize + 1;

// What the connections of one test have done.
struct Journal {
  ConnectionHandle LastHandle() {
    const std::lock_guard lock(mutex);
    return last_handle;
  }

  std::mutex mutex;  // Guards last_handle.
  ConnectionHandle last_handle;
  std::atomic<int> last_fd = -1;
  std::atomic<int> opened = 0;
  std::atomic<int> closed = 0;
  std::atomic<int> lines = 0;
  std::atomic<int> held = 0;
  std::latch release{1};  // Ends "hold".
};

// Sends each line back, and obeys a few.
class Commands : public Protocol {
 public:
  explicit Commands(Journal& journal) : journal_(journal) {}
  ~Commands() override { ++journal_.closed; }

  void OnOpen(Connection& connection) override {
    const std::lock_guard lock(journal_.mutex);
    journal_.last_handle = connection.handle();
    journal_.last_fd = static_cast<TcpConnection&>(connection).fd();
    ++journal_.opened;
  }

  bool OnInput(Connection& connection) override {
    const std::optional<std::string> line = connection.input().TakeLine();
    if (!line) return false;
    ++journal_.lines;
    if (line == "big") {
      connection.output().Append(
          Slice{.memory = BigReply().data(), .size = BigReply().size()});
      return true;
    }
    if (line == "throw") throw std::runtime_error("thrown on purpose");
    if (line == "throw 42") throw 42;
    if (line == "hold" || line == "hold, abort") {
      ++journal_.held;
      journal_.release.wait();
    }
    connection.output().Append(*line + "\n");
    if (line == "hold, abort") connection.Abort();
    if (line == "pause") connection.Pause();
    if (line == "bye") connection.Close();
    if (line == "busy") busy_ = true;
    return true;
  }

  bool OnShutdown(Connection& /*connection*/) override { return busy_; }

 private:
  Journal& journal_;
  bool busy_ = false;
};

// Sends a line, and says whether it came back.
inline bool Echoes(Client& client, const std::string& line = "hello") {
  return client.Send(line + "\n") && client.ReadLine() == line;
}

inline bool GetsBigReply(Client& client) {
  return client.Read(BigReply().size()) == BigReply();
}

}  // namespace web
