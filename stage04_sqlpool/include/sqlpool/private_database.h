// PrivateDatabase runs a real MariaDB or MySQL server for this program alone, so that
// there is nothing to set up. The server has no password and no TCP port: it listens on
// a Unix socket, in a folder that only this user can enter. If it dies it is restarted.
//
// Its owner must keep it for as long as any connection is in use. Any thread may call
// options().
#pragma once

#include <filesystem>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "sqlpool/sql_connection.h"
#include "sqlpool/support/database_folder.h"

namespace web {

class PrivateDatabase {
 public:
  // Keeps the data in `folder`, and returns once the server answers.
  // Throws an exception that gives the cause and the fix.
  explicit PrivateDatabase(const std::filesystem::path& folder);
  ~PrivateDatabase();  // Stops the server. Takes a few seconds at most.

  // How to connect.
  const SqlOptions& options() const { return options_; }

 private:
  void Supervise(const std::vector<std::string>& command, std::promise<void> started);

  const DatabaseFolder folder_;
  SqlOptions options_;
  std::promise<void> stop_;
  std::thread supervisor_;
};

}  // namespace web
