#include "sqlpool/support/server_command.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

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

  // Servers are installed in folders that an ordinary user's PATH lacks.
  const char* const path = std::getenv("PATH");
  std::istringstream places(fmt::format("{}:/usr/sbin:/usr/libexec", path ? path : ""));
  for (std::string place; std::getline(places, place, ':');) {
    if (place.empty()) continue;
    for (const std::string& name : names) {
      const fs::path found = fs::path(place) / name;
      if (access(found.c_str(), X_OK) != 0) continue;
      // A server looks for its other files beside the path that it is started with, so
      // we follow links. MariaDB also installs a link named mysqld, which we skip.
      fs::path program = fs::canonical(found);
      if (program.filename() == name) return program;
    }
  }
  throw std::runtime_error(fmt::format(
      "cannot find {} for the database in {}; install {}, or use --db-host or --no-db",
      names[0], folder.string(),
      names[0] == "mysqld" ? "MySQL's server" : "mariadb-server-core"));
}

std::vector<std::string> Command(const fs::path& program, const fs::path& data) {
  std::vector<std::string> command = {
      program.string(),
      "--no-defaults",
      "--datadir=" + data.string(),
      // The server works in its data folder, which gives the socket a short name.
      fmt::format("--socket=/proc/self/cwd/../{}", DatabaseFolder::kSocketName),
      "--pid-file=" + (data.parent_path() / DatabaseFolder::kPidName).string(),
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

// Oracle's server needs a separate run to fill a new data folder. The folder has another
// name until it is complete, so a run that is interrupted does no harm.
void InitializeMysql(const DatabaseFolder& folder, const fs::path& program,
                     const fs::path& data) {
  const fs::path unfinished = folder.path() / "unfinished";
  fs::remove_all(unfinished);
  fs::create_directory(unfinished);
  std::vector<std::string> command = Command(program, unfinished);
  command.emplace_back("--initialize-insecure");
  if (!ChildProcess(command, folder.log_fd()).Wait()) {
    throw std::runtime_error(ExplainFailedStart(folder, program));
  }
  fs::rename(unfinished, data);
}

// MariaDB fills an empty data folder as it starts, and cannot open one that it has only
// partly filled. Each database is a subfolder, which is made after a complete start. So
// a folder with nothing but plain files has never held a table, and is safe to empty.
void EmptyIfItHasNoDatabase(const fs::path& data) {
  const std::vector<fs::directory_entry> entries(fs::directory_iterator{data}, {});
  for (const fs::directory_entry& entry : entries) {
    if (!entry.is_regular_file()) return;
  }
  for (const fs::directory_entry& entry : entries) fs::remove(entry);
}

// The first error in the server's log, or "".
std::string FirstError(const fs::path& log_path) {
  std::ifstream log(log_path);
  for (std::string line; std::getline(log, line);) {
    const size_t mark = line.find("[ERROR]");
    if (mark != std::string::npos) return line.substr(mark);
  }
  return "";
}

// Ubuntu confines mysqld, and not mariadbd. The profile can keep it out of its log too.
bool LooksLikeAppArmor(const fs::path& program, const fs::path& log_path) {
  std::ostringstream log;
  log << std::ifstream(log_path).rdbuf();
  return program.filename() == "mysqld" &&
         (log.str().empty() || log.str().find("Permission denied") != std::string::npos);
}

}  // namespace

std::vector<std::string> PrepareServer(const DatabaseFolder& folder) {
  const fs::path program = FindServer(folder.path());
  const fs::path data = folder.path() / program.filename();
  if (program.filename() == "mariadbd") {
    fs::create_directory(data);
    EmptyIfItHasNoDatabase(data);
  } else {
    if (!fs::exists(data)) InitializeMysql(folder, program, data);
    // A killed server leaves its pid here. If any process has that pid now, as is likely
    // after a reboot, the next server refuses to start.
    fs::remove(folder.path() / (std::string(DatabaseFolder::kSocketName) + ".lock"));
  }
  return Command(program, data);
}

std::string ExplainFailedStart(const DatabaseFolder& folder, const fs::path& program) {
  constexpr uintmax_t kMiB = uintmax_t{1024} * 1024;
  const fs::path log_path = folder.path() / DatabaseFolder::kLogName;
  const uintmax_t free_space = fs::space(folder.path()).available;

  std::string fix = "read " + log_path.string();
  if (free_space < 32 * kMiB) {  // A server asks for up to this much at a time.
    fix = fmt::format("the disk of {} has only {} MiB left, so free some space",
                      folder.path().string(), free_space / kMiB);
  } else if (LooksLikeAppArmor(program, log_path)) {
    fix = fmt::format(
        "AppArmor may be keeping mysqld out of the folder: add the line "
        "'\"{0}/\" r, \"{0}/**\" rwk,' to /etc/apparmor.d/local/usr.sbin.mysqld and run "
        "'sudo apparmor_parser -r /etc/apparmor.d/usr.sbin.mysqld'",
        fs::canonical(folder.path()).string());
  }
  const std::string error = FirstError(log_path);
  return fmt::format("the private database did not start ({}); {}, or use --db-host",
                     error.empty() ? "it gave no reason" : error, fix);
}

}  // namespace web
