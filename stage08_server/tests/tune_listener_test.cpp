#include "server/support/tune_listener.h"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "buffer/socket.h"

namespace web {
namespace {

using namespace std::chrono_literals;

class TuneListener : public testing::Test {
 protected:
  static int OptionOf(const UniqueFd& socket, int option) {
    int value = -1;
    socklen_t size = sizeof value;
    Check(getsockopt(socket.get(), IPPROTO_TCP, option, &value, &size), "getsockopt");
    return value;
  }

  bool Choose(std::string_view control) const {
    return setsockopt(listener.get(), IPPROTO_TCP, TCP_CONGESTION, control.data(),
                      control.size()) == 0;
  }

  int QueueLimitOfAClient() const {
    const UniqueFd client =
        Connect("127.0.0.1", Address::OfSocket(listener.get()).port());
    return OptionOf(Accept(listener), TCP_NOTSENT_LOWAT);
  }

  const UniqueFd listener = Listen("127.0.0.1", 0);
};

TEST_F(TuneListener, DefersAcceptUnlessATimeoutIsShort) {
  DeferAccept(listener, {.idle = 60s, .header = 2s});
  EXPECT_EQ(OptionOf(listener, TCP_DEFER_ACCEPT), 0);
  DeferAccept(listener, {.idle = 0s, .header = 10s});
  EXPECT_EQ(OptionOf(listener, TCP_DEFER_ACCEPT), 1);
}

TEST_F(TuneListener, ShortensTheQueueOfEachClientUnderBbr) {
  if (!Choose("bbr")) GTEST_SKIP() << "this kernel offers us no BBR";
  ShortenPacedQueues(listener);
  EXPECT_EQ(QueueLimitOfAClient(), 128 * 1024) << "room for two packets of 64 KiB";
}

TEST_F(TuneListener, LeavesTheQueueAloneUnderAnotherCongestionControl) {
  ASSERT_TRUE(Choose("reno"));
  ShortenPacedQueues(listener);
  EXPECT_EQ(QueueLimitOfAClient(), 0);
}

}  // namespace
}  // namespace web
