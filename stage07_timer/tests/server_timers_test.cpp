// The timers in a running TcpServer, in each model.
#include <gtest/gtest.h>

#include <atomic>
#include <latch>

#include "epoll/tcp_server.h"
#include "support/client.h"
#include "support/eventually.h"
#include "timer/connection_timers.h"

namespace web {
namespace {

using namespace std::chrono_literals;

class ServerTimers : public testing::TestWithParam<Model> {
 protected:
  // Sends each line back. The line "hold" keeps its thread until the test lets go.
  struct Echo : Protocol {
    explicit Echo(ServerTimers& owner) : test(owner) {}
    ~Echo() override { ++test.closed_; }
    bool OnInput(Connection& connection) override {
      const std::optional<std::string> line = connection.input().TakeLine();
      if (!line) return false;
      if (line == "body") connection.StartBodyClock();
      if (line == "hold") {
        test.holding_ = true;
        test.release_.wait();
      }
      connection.output().Append(*line + "\n");
      return true;
    }
    void OnBodyTimeout(Connection& connection) override {
      connection.output().Append("too slow\n");
    }
    ServerTimers& test;
  };

  void Start(
      Clock::duration idle, TimePoint (*now)() = [] { return now_.load(); }) {
    UniqueFd listener = Listen("127.0.0.1", 0);
    port_ = Address::OfSocket(listener.get()).port();
    server_.emplace(std::move(listener),
                    TcpOptions{.model = GetParam(),
                               .threads = 2,
                               .make_timers = ConnectionTimers::Factory({.idle = idle}),
                               .now = now});
    server_->Start([this] { return std::make_unique<Echo>(*this); });
  }

  // The loops sleep in real time, so they must be woken to look at our clock.
  void Pass(Clock::duration time) {
    now_ = now_.load() + time;
    server_->PostToAll([](Connection&) {});
  }

  // Returns when every turn that was under way has ended: no copy of our task is left.
  void Settle() {
    const auto token = std::make_shared<int>();
    server_->PostToAll([token](Connection&) {});
    ASSERT_TRUE(Eventually([&] { return token.use_count() == 1; }));
  }

  bool Echoes(Client& client) {
    const bool echoed = client.Send("hello\n") && client.ReadLine() == "hello";
    Settle();
    return echoed;
  }

  // One more period, if the client's kernel has yet to acknowledge our last reply.
  bool ClosedInTheEnd(int count) {
    return Eventually([&] {
      Pass(60s);
      return closed_ == count;
    });
  }

  static inline std::atomic<TimePoint> now_{TimePoint(1000h)};
  std::atomic<int> closed_ = 0;
  std::atomic<bool> holding_ = false;
  std::latch release_{1};
  uint16_t port_ = 0;
  std::optional<TcpServer> server_;
};

TEST_P(ServerTimers, TheNextDeadlineWakesTheLoop) {
  Start(20ms, Clock::now);
  EXPECT_EQ(Client(port_).ReadToEnd(), "");
}

TEST_P(ServerTimers, SilentClientsGoAndABusyOneStays) {
  Start(60s);
  std::vector<Client> silent;
  for (int i = 0; i < 20; ++i) ASSERT_TRUE(Echoes(silent.emplace_back(port_)));
  Client busy(port_);
  EXPECT_TRUE(Eventually([&] {
    Pass(40s);
    return !Echoes(busy) || closed_ == 20;
  }));
  EXPECT_TRUE(Echoes(busy));
  for (Client& client : silent) EXPECT_EQ(client.ReadToEnd(), "");
}

TEST_P(ServerTimers, AClientIsToldThatItsBodyWasTooSlow) {
  Start(60s);
  Client client(port_);
  client.Send("body\n");
  ASSERT_EQ(client.ReadLine(), "body");
  ASSERT_TRUE(ClosedInTheEnd(1));
  EXPECT_EQ(client.ReadToEnd(), "too slow\n");
}

TEST_P(ServerTimers, AClientThatLeftIsNotTimedOut) {
  Start(60s);
  Client early(port_);
  ASSERT_TRUE(Echoes(early));
  early.Reset();
  ASSERT_TRUE(Eventually([&] { return closed_ == 1; }));
  Pass(1h);
  Settle();
  Client late(port_);
  EXPECT_TRUE(Echoes(late));
}

TEST_P(ServerTimers, ATimeoutWaitsWhileAThreadHasTheConnection) {
  Start(60s);
  Client client(port_);
  ASSERT_TRUE(Echoes(client));
  client.Send("hold\n");
  ASSERT_TRUE(Eventually([&] { return holding_.load(); }));
  Pass(1h);
  EXPECT_FALSE(Eventually([&] { return closed_ > 0; }, 20ms));
  release_.count_down();
  EXPECT_EQ(client.ReadLine(), "hold");
  EXPECT_TRUE(ClosedInTheEnd(1)) << "the timer must be set again after the turn";
}

std::string ModelName(const testing::TestParamInfo<Model>& test) {
  return std::array{"loops", "pool", "proactor"}.at(test.index);
}

INSTANTIATE_TEST_SUITE_P(, ServerTimers,
                         testing::Values(Model::kLoops, Model::kPool, Model::kProactor),
                         ModelName);

}  // namespace
}  // namespace web
