// What differs between MariaDB's server and Oracle's MySQL server, for PrivateDatabase.
// These functions keep no state. Any thread may call them while `folder` is locked.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace web {

// Both are in the database's folder.
inline constexpr const char* kSocketName = "mysql.sock";
inline constexpr const char* kLogName = "server.log";

// Finds an installed server, makes its data folder if this is the first start, and
// returns the command that runs it.
std::vector<std::string> PrepareServer(const std::filesystem::path& folder, int log_fd);

// One line, made from the server's log, that says why it did not start and what to do.
std::string ExplainFailedStart(const std::filesystem::path& folder);

}  // namespace web
