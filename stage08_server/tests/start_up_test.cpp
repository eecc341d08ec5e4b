#include "server/support/start_up.h"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "log/logger.h"
#include "support/temp_dir.h"

namespace web {
namespace {

using namespace std::chrono_literals;

int SecondsOfDeferredAccept(const Timeouts& timeouts) {
  const TempDir root;
  const TempDir data;
  Config config;
  config.port = 0;
  config.root = root.path();
  config.data_dir = data.path();
  config.log_level = LogLevel::kOff;
  config.timeouts = timeouts;
  int seconds = -1;
  socklen_t size = sizeof seconds;
  const Resources resources(config);
  Check(getsockopt(resources.listener.get(), IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds,
                   &size),
        "getsockopt");
  Logger::Default().Configure({});
  return seconds;
}

TEST(TheListener, DefersAcceptUnlessATimeoutIsShort) {
  EXPECT_EQ(SecondsOfDeferredAccept({.idle = 60s, .header = 2s}), 0);
  EXPECT_EQ(SecondsOfDeferredAccept({.idle = 0s, .header = 10s}), 1);
}

}  // namespace
}  // namespace web
