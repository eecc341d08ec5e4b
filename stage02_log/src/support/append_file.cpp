#include "log/support/append_file.h"

#include <fcntl.h>

#include <cstdio>

#include "buffer/buffer.h"
#include "log/support/disk_space.h"

namespace web {

namespace {

// A check costs two system calls, which is more than the write of one line. A synchronous
// log in a burst therefore does not check for every line.
constexpr std::chrono::microseconds kCheckInterval{100};

size_t CountNewlines(std::string_view text) {
  size_t count = 0;
  for (size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) {
    ++count;
  }
  return count;
}

}  // namespace

void AppendFile::SwitchTo(std::filesystem::path path) {
  path_ = std::move(path);
  CloseAndCountLines();
}

void AppendFile::Append(std::string_view text) {
  if (text.empty()) return;
  CheckSurroundings();
  if (disk_nearly_full_) {
    WarnOnce("the disk is nearly full");
  } else if (Open() && (!ends_mid_line_ || WriteAll("\n")) && WriteAll(text)) {
    has_warned_ = false;
  } else {
    WarnOnce(std::generic_category().message(errno));
  }
}

void AppendFile::CheckSurroundings() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_) return;
  next_check_ = now + kCheckInterval;

  // A descriptor follows its file through a rename, and keeps a deleted file alive.
  struct stat named {};
  const bool is_same_file = stat(path_.c_str(), &named) == 0 &&
                            named.st_dev == opened_.st_dev &&
                            named.st_ino == opened_.st_ino;
  if (file_ && !is_same_file) CloseAndCountLines();
  if (!file_) {
    std::error_code reported_by_open;
    std::filesystem::create_directories(path_.parent_path(), reported_by_open);
  }
  disk_nearly_full_ = IsDiskNearlyFull(path_.parent_path());
}

void AppendFile::CloseAndCountLines() {
  file_.Reset();
  lines_ = 0;
  ends_mid_line_ = false;
  const UniqueFd existing(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  Buffer block;
  while (existing && block.ReadFrom(existing.get()) > 0) {
    lines_ += CountNewlines(block.Peek());
    ends_mid_line_ = !block.Peek().ends_with('\n');
    block.Consume(block.readable());
  }
  if (ends_mid_line_) ++lines_;
}

bool AppendFile::Open() {
  if (file_) return true;
  file_.Reset(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640));
  return file_ && fstat(file_.get(), &opened_) == 0;
}

bool AppendFile::WriteAll(std::string_view text) {
  while (!text.empty()) {
    const ssize_t result = write(file_.get(), text.data(), text.size());
    if (result <= 0) return false;
    const std::string_view written = text.substr(0, static_cast<size_t>(result));
    if (ends_mid_line_) --lines_;  // An unfinished line is counted again below.
    ends_mid_line_ = !written.ends_with('\n');
    lines_ += CountNewlines(written) + (ends_mid_line_ ? 1 : 0);
    text.remove_prefix(written.size());
  }
  return true;
}

void AppendFile::WarnOnce(const std::string& cause) {
  if (has_warned_) return;
  has_warned_ = true;
  std::fprintf(stderr, "warning: cannot write %s: %s; logging is paused until it can\n",
               path_.c_str(), cause.c_str());
}

}  // namespace web
