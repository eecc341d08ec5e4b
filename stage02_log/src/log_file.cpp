#include "log/log_file.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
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
  // The line's own date counts: it may have waited in the queue over midnight.
  const std::string_view day = line.substr(0, sizeof "YYYY-MM-DD" - 1);
  // Two threads can queue their lines in either order at midnight. Never go back.
  if (day > day_) StartDay(day);
  while (lines_ >= max_lines_) StartPart(part_ + 1);
  pending_.Append(line);
  ++lines_;
}

void LogFile::Flush() {
  if (pending_.empty() || WritePending()) return;

  // A full disk must not stop the server, nor fill its memory with unwritten lines.
  const std::string cause = std::generic_category().message(errno);
  pending_.Consume(pending_.readable());
  if (has_warned_) return;
  has_warned_ = true;
  std::fprintf(stderr, "cannot write %s: %s; lines are lost until that is mended\n",
               PathOf(part_).c_str(), cause.c_str());
}

bool LogFile::WritePending() {
  constexpr int kFlags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  if (!file_) file_.Reset(open(PathOf(part_).c_str(), kFlags, 0640));
  if (!file_) return false;
  if (torn_ && write(file_.get(), "\n", 1) != 1) return false;
  torn_ = false;

  while (!pending_.empty()) {
    const std::string_view text = pending_.Peek();
    const ssize_t written = write(file_.get(), text.data(), text.size());
    if (written <= 0) return false;
    torn_ = text[static_cast<size_t>(written) - 1] != '\n';
    pending_.Consume(static_cast<size_t>(written));
  }
  return true;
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
  file_.Reset();
  part_ = part;
  CountEarlierLines();
}

void LogFile::CountEarlierLines() {
  lines_ = 0;
  torn_ = false;
  const UniqueFd earlier(open(PathOf(part_).c_str(), O_RDONLY | O_CLOEXEC));
  Buffer block;
  while (earlier && block.ReadFrom(earlier.get()) > 0) {
    const std::string_view text = block.Peek();
    lines_ += static_cast<size_t>(std::count(text.begin(), text.end(), '\n'));
    torn_ = text.back() != '\n';
    block.Consume(text.size());
  }
  if (torn_) ++lines_;
}

}  // namespace web
