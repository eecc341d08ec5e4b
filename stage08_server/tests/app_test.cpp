#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "log/logger.h"
#include "server/web_server.h"
#include "support/temp_dir.h"

namespace web {
namespace {

class Features : public testing::Test {
 protected:
  Features() {
    config.port = 0;
    config.no_db = true;
    config.root = root.path();
    config.log_level = LogLevel::kOff;
  }
  ~Features() override { Logger::Default().Configure({}); }

  // Gives a route some state, and queues a job that runs only once shutdown has begun.
  void AddJobThatUsesState(App& app) {
    const auto state = std::make_shared<int>();
    app.router().Add("GET", "/state", [state](const Request&) { return Response{}; });
    app.io_pool().Submit([this, &pool = app.io_pool(), state = std::weak_ptr(state)] {
      while (pool.Submit([] {})) std::this_thread::yield();
      job_saw_state = !state.expired();
    });
  }

  TempDir root;
  Config config;
  std::atomic<bool> job_saw_state = false;
};

TEST_F(Features, TheirStateOutlivesTheirJobs) {
  {
    const WebServer server(config, {[this](App& app) { AddJobThatUsesState(app); }});
  }
  EXPECT_TRUE(job_saw_state);
}

TEST_F(Features, TheirStateOutlivesTheirJobsWhenALaterFeatureThrows) {
  const Feature first = [this](App& app) { AddJobThatUsesState(app); };
  const Feature needs_database = [](App& app) { app.sql(); };
  EXPECT_THROW(WebServer(config, {first, needs_database}), std::runtime_error);
  EXPECT_TRUE(job_saw_state);
}

}  // namespace
}  // namespace web
