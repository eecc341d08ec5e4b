#include "sqlpool/support/server_command.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "sqlpool/support/child_process.h"

namespace web {

namespace fs = std::filesystem;

namespace {

// Neither server reads the other's files. So each keeps them in a subfolder with its own
// name, and once that exists, only that server will do.
fs::path FindServer(const fs::path& folder) {
  std::vector<std::string> names = {"mariadbd", "mysqld"};
  if (fs::exists(folder / "mariadbd")) names = {"mariadbd"};
  if (fs::exists(folder / "mysqld")) names = {"mysqld"};

  // Servers live in folders that an ordinary user's PATH lacks.
  const char* const path = std::getenv("PATH");
  std::istringstream places(fmt::format("{}:/usr/sbin:/usr/libexec", path ? path : ""));
  for (std::string place; std::getline(places, place, ':');) {
    if (place.empty()) continue;
    for (const std::string& name : names) {
      fs::path program = fs::absolute(fs::path(place) / name);
      // MariaDB also installs a link named mysqld.
      if (access(program.c_str(), X_OK) == 0 &&
          fs::canonical(program).filename() == name) {
        return program;
      }
    }
  }
  throw std::runtime_error(fmt::format(
      "cannot find {} for the database in {}; install {}, or use --db-host or --no-db",
      names[0], folder.string(),
      names[0] == "mysqld" ? "MySQL's server" : "mariadb-server-core"));
}

std::vector<std::string> Command(const fs::path& program, const fs::path& data) {
  const std::string folder = data.parent_path().string();
  std::vector<std::string> command = {
      program.string(),
      "--no-defaults",
      "--datadir=" + data.string(),
      // The server works in its data folder, which gives the socket a short name.
      fmt::format("--socket=/proc/self/cwd/../{}", kSocketName),
      "--pid-file=" + folder + "/server.pid",
      "--tmpdir=/proc/self/cwd",  // The real name would be split at any ':' in it.
      "--skip-networking",
      "--skip-grant-tables",
      "--character-set-server=utf8mb4",
      "--max-connections=1100",
      "--innodb-buffer-pool-size=16M",
  };
  if (geteuid() == 0) command.emplace_back("--user=root");
  if (program.filename() == "mariadbd") {
    command.emplace_back("--innodb-log-file-size=4M");
  } else {
    command.insert(command.end(), {"--innodb-redo-log-capacity=8M", "--mysqlx=OFF",
                                   "--skip-log-bin", "--performance-schema=OFF"});
  }
  return command;
}

}  // namespace

std::vector<std::string> PrepareServer(const fs::path& folder, int log_fd) {
  const fs::path program = FindServer(folder);
  const fs::path data = folder / program.filename();
  if (!fs::exists(data)) {
    // Under another name until it is ready, so that a run that is cut short does no harm.
    const fs::path unfinished = folder / "unfinished";
    fs::remove_all(unfinished);
    fs::create_directory(unfinished);
    if (program.filename() == "mysqld") {  // MariaDB is content with an empty folder.
      std::vector<std::string> initialize = Command(program, unfinished);
      initialize.emplace_back("--initialize-insecure");
      if (!ChildProcess(initialize, log_fd).Wait()) {
        throw std::runtime_error(ExplainFailedStart(folder));
      }
    }
    fs::rename(unfinished, data);
  }
  return Command(program, data);
}

std::string ExplainFailedStart(const fs::path& folder) {
  std::ifstream log(folder / kLogName);
  std::string cause = "it gave no reason";
  for (std::string line; std::getline(log, line);) {
    const size_t mark = line.find("[ERROR]");
    if (mark == std::string::npos) continue;
    cause = line.substr(mark);
    break;
  }
  const bool denied = cause.find("Permission denied") != std::string::npos;
  return fmt::format("the private database did not start ({}); {}, or use --db-host",
                     cause,
                     denied ? "AppArmor may be keeping it out of " + folder.string()
                            : "read " + (folder / kLogName).string());
}

}  // namespace web
