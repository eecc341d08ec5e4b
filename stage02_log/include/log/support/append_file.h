// AppendFile adds lines to the end of the file at a path, and handles what can happen to
// a log file while a server runs:
//
//   - If the file or its folder is deleted or renamed, it makes them again.
//   - While the disk is nearly full, or a write fails, it drops the lines. It says so on
//     standard error once, and writes again as soon as it can.
//   - If the file ends in the middle of a line, as after a crash, it ends that line.
//
// One thread at a time may use it.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <string_view>

#include "buffer/unique_fd.h"

namespace web {

class AppendFile {
 public:
  // Closes the current file, and counts the lines that `path` has already.
  // The file is not created until there is something to write.
  void SwitchTo(std::filesystem::path path);

  // Writes whole lines, or drops them.
  void Append(std::string_view text);

  // How many lines the file has.
  size_t lines() const { return lines_; }

 private:
  // Looks at what other programs may have changed: the file's name, and the free space.
  void CheckSurroundings();
  void CloseAndCountLines();
  // These return false, with errno set, if they fail.
  bool Open();
  bool WriteAll(std::string_view text);
  void WarnOnce(const std::string& cause);

  std::filesystem::path path_;
  UniqueFd file_;
  struct stat opened_ {};  // Its device and inode numbers identify file_.
  size_t lines_ = 0;
  bool ends_mid_line_ = false;
  bool disk_nearly_full_ = false;
  bool has_warned_ = false;  // Since the last write that succeeded.
  std::chrono::steady_clock::time_point next_check_;
};

}  // namespace web
