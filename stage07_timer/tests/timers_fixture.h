// One real TCP connection, with the test in the loop's place and in charge of the clock.
#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "support/client.h"
#include "support/eventually.h"
#include "timer/connection_timers.h"

namespace web {

using namespace std::chrono_literals;

// Discards its input, and pings if it is told to.
struct Pinger : Protocol {
  bool OnInput(Connection& connection) override {
    connection.input().Consume(connection.input().readable());
    return false;
  }
  bool OnIdle(Connection& connection) override {
    if (!enabled) return false;
    connection.output().Append("ping\n");
    ++pings;
    return true;
  }

  bool enabled = false;
  int pings = 0;
};

class TimersFixture : public testing::Test {
 protected:
  static constexpr uint32_t kSlot = 3;

  TimersFixture() {
    now_ = kStart;
    Use({.idle = 60s, .header = 10s});
    Open();
  }

  void Use(Timeouts timeouts) { timers_.emplace(timeouts); }

  void Open() {
    const UniqueFd listener = Listen("127.0.0.1", 0);
    client_.emplace(Address::OfSocket(listener.get()).port());
    UniqueFd socket = Accept(listener);
    Check(fcntl(socket.get(), F_SETFL, O_NONBLOCK), "fcntl");
    // Fixed sizes: the server's kernel holds much more than the client's.
    const int sending = 200'000;
    const int receiving = 65'536;
    setsockopt(socket.get(), SOL_SOCKET, SO_SNDBUF, &sending, sizeof sending);
    setsockopt(client_->fd(), SOL_SOCKET, SO_RCVBUF, &receiving, sizeof receiving);
    auto protocol = std::make_unique<Pinger>();
    pinger_ = protocol.get();
    connection_.emplace(std::move(socket), "peer", std::move(protocol), options_,
                        ConnectionHandle{.slot = kSlot});
  }

  void Turn() {
    connection_->Read();
    connection_->Process();
    connection_->Write();
    if (IsOpen()) timers_->Update(*connection_);
  }

  void ClientSends(int bytes = 1) {
    client_->Send(std::string(bytes, 'x'));
    ASSERT_TRUE(Eventually([&] { return Queued(SIOCINQ) >= bytes; }));
    Turn();
  }

  int Queued(unsigned long which) {
    int bytes = 0;
    Check(ioctl(connection_->fd(), which, &bytes), "ioctl");
    return bytes;
  }

  bool IsOpen() { return connection_->phase() != TcpConnection::Phase::kFinished; }

  static constexpr TimePoint kStart{1000h};
  static inline TimePoint now_;
  const TcpOptions options_{.now = [] { return now_; }};
  std::optional<ConnectionTimers> timers_;
  std::optional<Client> client_;
  std::optional<TcpConnection> connection_;
  Pinger* pinger_ = nullptr;
};

}  // namespace web
