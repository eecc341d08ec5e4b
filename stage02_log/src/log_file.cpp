#include "log/log_file.h"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

namespace web {

LogFile::LogFile(std::string folder, size_t max_lines)
    : folder_(std::move(folder)), max_lines_(max_lines) {
  if (max_lines == 0) throw std::invalid_argument("a log file needs room for one line");
  std::filesystem::create_directories(folder_);
  Check(access(folder_.c_str(), W_OK), "cannot write logs in " + folder_);
}

// Task 5 [LogFileTest]: choose the file that this line belongs in, and queue it there.
void LogFile::Write(std::string_view line) {
  // Use the line's own date, since the line may have been queued before midnight.
  const std::string_view day = line.substr(0, sizeof "YYYY-MM-DD" - 1);
  // Two threads can queue their lines in either order at midnight. Keep the new day.
  if (day > day_) StartDay(day);
  while (lines_ >= max_lines_) StartPart(part_ + 1);
  pending_.Append(line);
  ++lines_;
}

void LogFile::Flush() {
  file_.Append(pending_.Peek());
  pending_.Consume(pending_.readable());
  lines_ = file_.lines();
}

std::string LogFile::PathOf(int part) const {
  if (part == 0) return fmt::format("{}/{}.log", folder_, day_);
  return fmt::format("{}/{}.{}.log", folder_, day_, part);
}

void LogFile::StartDay(std::string_view day) {
  Flush();
  day_ = day;
  int last = 0;
  while (access(PathOf(last + 1).c_str(), F_OK) == 0) ++last;
  StartPart(last);
}

void LogFile::StartPart(int part) {
  Flush();
  part_ = part;
  file_.SwitchTo(PathOf(part));
  lines_ = file_.lines();
}

}  // namespace web
