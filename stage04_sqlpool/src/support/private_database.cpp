#include "sqlpool/private_database.h"

#include <chrono>
#include <optional>
#include <system_error>

#include "log/logger.h"
#include "sqlpool/support/child_process.h"
#include "sqlpool/support/server_command.h"

namespace web {

using namespace std::chrono_literals;

namespace {

// Returns false if the server exits, or takes too long to start.
bool WaitUntilItAnswers(ChildProcess& server, const SqlOptions& options) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (server.IsRunning() && std::chrono::steady_clock::now() < deadline) {
    try {
      CreateDatabaseIfMissing(options);
      return true;
    } catch (const SqlError&) {
      std::this_thread::sleep_for(10ms);
    }
  }
  return false;
}

}  // namespace

PrivateDatabase::PrivateDatabase(const std::filesystem::path& folder) : folder_(folder) {
  options_.socket = folder_.ShortSocketPath();
  options_.database = "webserver";

  std::promise<void> started;
  std::future<void> result = started.get_future();
  supervisor_ = std::thread(&PrivateDatabase::Supervise, this, PrepareServer(folder_),
                            std::move(started));
  try {
    result.get();
  } catch (...) {
    supervisor_.join();
    throw;
  }
}

PrivateDatabase::~PrivateDatabase() {
  stop_.set_value();
  supervisor_.join();
}

// The child gets SIGTERM when the thread that started it ends. So it has its own thread.
void PrivateDatabase::Supervise(const std::vector<std::string>& command,
                                std::promise<void> started) {
  std::optional<ChildProcess> server;
  try {
    server.emplace(command, folder_.log_fd());
    if (!WaitUntilItAnswers(*server, options_)) {
      throw std::runtime_error(ExplainFailedStart(folder_, command[0]));
    }
  } catch (...) {
    started.set_exception(std::current_exception());
    return;
  }
  started.set_value();

  const std::future<void> stop = stop_.get_future();
  while (stop.wait_for(1s) == std::future_status::timeout) {
    if (server && server->IsRunning()) continue;
    LOG_ERROR("the private database has stopped; starting it again");
    try {
      server.emplace(command, folder_.log_fd());
    } catch (const std::system_error& error) {
      LOG_ERROR("{}", error.what());
    }
  }
}

}  // namespace web
