#include "sqlpool/support/database_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "sqlpool/support/child_process.h"

namespace web {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace {

// Returns false if another process holds the lock for the whole of `timeout`.
bool Lock(const UniqueFd& file, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) Check(-1, "cannot lock the database's folder");
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

// `process` is a folder in /proc. We go by its arguments, because a server writes its pid
// file only late in its start, and an old pid file may name an unrelated process.
bool IsServerOf(const fs::path& folder, const fs::path& process) {
  constexpr std::string_view kFlag = "--pid-file=";
  std::ifstream arguments(process / "cmdline");
  for (std::string argument; std::getline(arguments, argument, '\0');) {
    if (!argument.starts_with(kFlag)) continue;
    const fs::path pid_file = argument.substr(kFlag.size());
    std::error_code ignored;
    return pid_file.is_absolute() && pid_file.filename() == DatabaseFolder::kPidName &&
           fs::equivalent(pid_file.parent_path(), folder, ignored);
  }
  return false;
}

void SignalServersOf(const fs::path& folder, int signal) {
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    const long pid = std::strtol(process.path().filename().c_str(), nullptr, 10);
    if (pid > 0 && IsServerOf(folder, process)) kill(static_cast<pid_t>(pid), signal);
  }
}

}  // namespace

DatabaseFolder::DatabaseFolder(const fs::path& path) : path_(fs::absolute(path)) {
  fs::create_directories(path_);
  LockFolder();
  LockLog();
}

std::string DatabaseFolder::ShortSocketPath() const {
  return fmt::format("/proc/self/fd/{}/{}", folder_fd_.get(), kSocketName);
}

void DatabaseFolder::LockFolder() {
  const std::string name = path_.string();
  const std::string what = "cannot keep a database in " + name;
  folder_fd_.Reset(Check(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), what));

  // The folder's owner and mode are all that protects the data.
  struct stat info {};
  Check(fstat(folder_fd_.get(), &info), what);
  if (info.st_uid != geteuid()) {
    throw std::runtime_error(name +
                             " belongs to another user; choose another --data-dir");
  }
  Check(fchmod(folder_fd_.get(), 0700), what);
  // A program that has just been killed takes a moment to release its locks.
  if (!Lock(folder_fd_, 500ms)) {
    throw std::runtime_error("another program is using the database in " + name +
                             "; stop it, or choose another --data-dir");
  }
}

void DatabaseFolder::LockLog() {
  const std::string what = "cannot write " + (path_ / kLogName).string();
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  log_fd_.Reset(Check(openat(folder_fd_.get(), kLogName, flags, 0600), what));

  // We hold the folder's lock, so a server that holds the log's has lost its parent. It
  // may be stopping already. But one that got SIGTERM while starting can hang, and one
  // whose program has file capabilities never got the signal.
  if (!Lock(log_fd_, 0ms)) {
    SignalServersOf(path_, SIGTERM);
    SignalServersOf(path_, SIGCONT);
    if (!Lock(log_fd_, ChildProcess::kTimeToStop)) SignalServersOf(path_, SIGKILL);
    if (!Lock(log_fd_, 20s)) {
      throw std::runtime_error("an earlier database server still runs in " +
                               path_.string() + "; stop the process named in its " +
                               kPidName);
    }
  }
  Check(ftruncate(log_fd_.get(), 0), what);
}

}  // namespace web
