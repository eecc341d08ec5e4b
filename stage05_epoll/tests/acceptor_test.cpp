#include "epoll/internal/acceptor.h"

#include <sys/resource.h>

#include "fixtures.h"
#include "log/logger.h"

namespace web {
namespace {

using namespace std::chrono_literals;

// While this lives, the process can open nothing.
class NoDescriptors {
 public:
  NoDescriptors() {
    // UBSan opens a pipe the first time it checks a type, so let it see a warning now.
    LOG_WARN("on purpose: {}",
             std::error_code(EMFILE, std::generic_category()).message());
    Check(getrlimit(RLIMIT_NOFILE, &before_), "getrlimit");
    const rlimit none{0, before_.rlim_max};
    Check(setrlimit(RLIMIT_NOFILE, &none), "setrlimit");
  }
  ~NoDescriptors() { setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
};

class AcceptorTest : public testing::TestWithParam<Trigger> {
 protected:
  AcceptorTest() {
    UniqueFd listener = Listen("127.0.0.1", 0);
    port_ = Address::OfSocket(listener.get()).port();
    acceptor_.emplace(loop_, std::move(listener), GetParam(),
                      [this](UniqueFd socket, std::string peer) {
                        accepted_.push_back(std::move(socket));
                        peer_ = std::move(peer);
                      });
  }

  void ConnectClients(size_t count) {
    while (count-- > 0) clients_.emplace_back(port_);
  }

  bool Accepts(size_t count) {
    return Eventually([&] {
      loop_.RunOnce(0);
      return accepted_.size() == count;
    });
  }

  EventLoop loop_;
  uint16_t port_ = 0;
  std::optional<Acceptor> acceptor_;
  std::vector<Client> clients_;
  std::vector<UniqueFd> accepted_;
  std::string peer_;
};

TEST_P(AcceptorTest, HandsOnTheSocketAndTheAddress) {
  ConnectClients(1);
  ASSERT_TRUE(Accepts(1));
  EXPECT_EQ(peer_, "127.0.0.1");
  ASSERT_EQ(write(accepted_[0].get(), "x", 1), 1);
  EXPECT_EQ(clients_[0].Read(1), "x");
}

TEST_P(AcceptorTest, TheSocketNeverBlocksAndIsNotInherited) {
  ConnectClients(1);
  ASSERT_TRUE(Accepts(1));
  EXPECT_TRUE(fcntl(accepted_[0].get(), F_GETFL) & O_NONBLOCK) << "SOCK_NONBLOCK";
  EXPECT_TRUE(fcntl(accepted_[0].get(), F_GETFD) & FD_CLOEXEC) << "SOCK_CLOEXEC";
}

TEST_P(AcceptorTest, StrandsNobodyInACrowd) {
  ConnectClients(200);
  EXPECT_TRUE(Accepts(200)) << "ET reports a crowd once: accept all, or re-arm";
}

TEST_P(AcceptorTest, ACrowdDoesNotTakeOverTheLoop) {
  ConnectClients(200);
  loop_.RunOnce(10'000);
  EXPECT_GT(accepted_.size(), 1u) << "one event is good for several clients";
  EXPECT_LT(accepted_.size(), 200u) << "stop at the budget";
}

TEST_P(AcceptorTest, AClientThatHasGoneDoesNotHoldUpTheNext) {
  Client(port_).Reset();
  ConnectClients(1);
  EXPECT_TRUE(Accepts(2));
}

TEST_P(AcceptorTest, OutOfDescriptorsItPausesAndDoesNotSpin) {
  ConnectClients(1);
  const TimePoint start = Clock::now();
  {
    const NoDescriptors shortage;
    for (int round = 0; round < 3; ++round) loop_.RunOnce(1000);
  }
  // A slow machine only makes this longer.
  EXPECT_TRUE(Clock::now() - start > 50ms) << "after EMFILE the loop must sleep";
  EXPECT_TRUE(accepted_.empty());
}

TEST_P(AcceptorTest, RecoversWhenDescriptorsAreFreeAgain) {
  ConnectClients(3);
  {
    const NoDescriptors shortage;
    loop_.RunOnce(10'000);
  }
  EXPECT_TRUE(Accepts(3)) << "those who waited must get in, with no new client to help";
}

INSTANTIATE_TEST_SUITE_P(, AcceptorTest, kTriggers,
                         [](const auto& test) { return NameOf(test.param); });

}  // namespace
}  // namespace web
