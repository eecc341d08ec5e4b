#include "server/support/start_up.h"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

namespace web {
namespace {

using namespace std::chrono_literals;

int SecondsOfDeferredAccept(const Timeouts& timeouts) {
  Config config;
  config.port = 0;
  config.timeouts = timeouts;
  int seconds = -1;
  socklen_t size = sizeof seconds;
  const UniqueFd listener = OpenPort(config);
  Check(getsockopt(listener.get(), IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, &size),
        "getsockopt");
  return seconds;
}

TEST(OpenPort, DefersAcceptUnlessATimeoutIsShort) {
  EXPECT_EQ(SecondsOfDeferredAccept({.idle = 60s, .header = 2s}), 0);
  EXPECT_EQ(SecondsOfDeferredAccept({.idle = 0s, .header = 10s}), 1);
}

}  // namespace
}  // namespace web
