// Config is everything that the user can choose, with its default. main() reads it once,
// and the App keeps it. Nothing changes it after that, so any thread may read it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "epoll/tcp_options.h"
#include "http/static_files.h"
#include "log/log_line.h"
#include "sqlpool/sql_connection.h"
#include "threadpool/thread_pool.h"
#include "timer/connection_timers.h"

namespace web {

struct Config {
  std::string host = "127.0.0.1";
  uint16_t port = 8080;
  TcpOptions tcp{.threads = UsableCores()};
  Timeouts timeouts;
  Clock::duration shutdown_grace = std::chrono::seconds(10);
  size_t keep_alive_max = 0;
  std::string trusted_proxy;
  std::vector<std::string> allowed_hosts;
  bool secure_cookies = false;

  std::filesystem::path root;  // Empty for the bundled site.
  FileIo file_io = FileIo::kAuto;
  std::filesystem::path config_file;
  std::filesystem::path data_dir;  // ReadConfig() fills in any ..._dir that is not given.
  std::filesystem::path upload_dir;
  uint64_t max_upload = 1024 * 1024 * 1024;

  bool no_db = false;
  bool private_db = true;  // Until a setting names another database.
  SqlOptions db;
  size_t db_pool = 8;

  LogLevel log_level = LogLevel::kInfo;
  std::filesystem::path log_dir;
  size_t log_max_lines = 1'000'000;
  size_t log_queue = 8192;
};

// Reads the flags, the file that --config names, and WEBSERVER_DB_PASSWORD.
// Returns nothing after printing --help or --version.
// Throws an exception that gives the cause and the fix.
std::optional<Config> ReadConfig(int argc, const char* const* argv);

}  // namespace web
