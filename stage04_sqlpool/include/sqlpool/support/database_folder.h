// DatabaseFolder gives one PrivateDatabase the only use of its folder, and keeps other
// users out of it. Any thread may call its methods.
#pragma once

#include <filesystem>
#include <string>

#include "buffer/unique_fd.h"

namespace web {

class DatabaseFolder {
 public:
  // The names of files in the folder.
  static constexpr const char* kSocketName = "mysql.sock";
  static constexpr const char* kLogName = "server.log";
  static constexpr const char* kPidName = "server.pid";

  // Makes the folder if it is missing, and locks it. If an earlier run was killed and
  // its database server is still there, stops that server.
  // Throws an exception that gives the cause and the fix.
  explicit DatabaseFolder(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }

  // A socket's path may have only 107 bytes. This name for it is short in any folder.
  std::string ShortSocketPath() const;

  // The server's output must go here. It then holds a lock for as long as it lives.
  int log_fd() const { return log_fd_.get(); }

 private:
  void LockFolder();
  void LockLog();

  const std::filesystem::path path_;
  UniqueFd folder_fd_;  // Locked while this program runs.
  UniqueFd log_fd_;     // Locked while this program or its database server runs.
};

}  // namespace web
