#include "sqlpool/private_database.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <optional>

#include "log/logger.h"
#include "sqlpool/support/server_command.h"

namespace web {

using namespace std::chrono_literals;

namespace {
constexpr auto kPatience = 60s;  // For a server to start, or for the last one to stop.
}

PrivateDatabase::PrivateDatabase(const std::filesystem::path& folder)
    : folder_(std::filesystem::absolute(folder)) {
  ClaimFolder();
  // A socket's path may have only 107 bytes. This name for it is short in any folder.
  options_.socket = fmt::format("/proc/self/fd/{}/{}", folder_fd_.get(), kSocketName);
  options_.database = "webserver";

  std::promise<void> started;
  std::future<void> result = started.get_future();
  supervisor_ = std::thread(&PrivateDatabase::Supervise, this,
                            PrepareServer(folder_, log_fd_.get()), std::move(started));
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

void PrivateDatabase::ClaimFolder() {
  const std::string name = folder_.string();
  const std::string what = "cannot keep a database in " + name;
  std::filesystem::create_directories(folder_);
  folder_fd_.Reset(Check(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), what));

  // The folder's owner and mode are all that protects the data.
  struct stat info {};
  Check(fstat(folder_fd_.get(), &info), what);
  if (info.st_uid != geteuid()) {
    throw std::runtime_error(name +
                             " belongs to another user; choose another --data-dir");
  }
  Check(fchmod(folder_fd_.get(), 0700), what);
  if (flock(folder_fd_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw std::runtime_error("another program is using the database in " + name +
                             "; stop it, or choose another --data-dir");
  }

  // The server inherits its log, and so this lock. If the last run was killed a moment
  // ago, its server is still shutting down, and we wait for it here.
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  log_fd_.Reset(Check(openat(folder_fd_.get(), kLogName, flags, 0600), what));
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (flock(log_fd_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("an earlier database server still runs in " + name +
                               "; stop the process named in its server.pid");
    }
    std::this_thread::sleep_for(10ms);
  }
  Check(ftruncate(log_fd_.get(), 0), what);
}

void PrivateDatabase::WaitUntilItAnswers(ChildProcess& server) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (true) {
    try {
      CreateDatabaseIfMissing(options_);
      return;
    } catch (const SqlError&) {
      if (!server.IsRunning() || std::chrono::steady_clock::now() > deadline) {
        throw std::runtime_error(ExplainFailedStart(folder_));
      }
      std::this_thread::sleep_for(10ms);
    }
  }
}

// A thread of its own owns the child, since any other thread might end too early.
void PrivateDatabase::Supervise(const std::vector<std::string>& command,
                                std::promise<void> started) {
  std::optional<ChildProcess> server;
  try {
    WaitUntilItAnswers(server.emplace(command, log_fd_.get()));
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
      server.emplace(command, log_fd_.get());
    } catch (const std::system_error& error) {
      LOG_ERROR("{}", error.what());
    }
  }
}

}  // namespace web
