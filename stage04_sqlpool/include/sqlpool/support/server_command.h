// What differs between MariaDB's server and Oracle's MySQL server, for PrivateDatabase.
// These functions keep no state. Any thread may call them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sqlpool/support/database_folder.h"

namespace web {

// Finds an installed server, makes its data folder if no earlier start has finished that,
// and returns the command that runs it.
std::vector<std::string> PrepareServer(const DatabaseFolder& folder);

// One line that says why the server `program` did not start, and what to do.
std::string ExplainFailedStart(const DatabaseFolder& folder,
                               const std::filesystem::path& program);

}  // namespace web
