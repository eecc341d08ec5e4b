// LogFile is the sink that writes into a folder. It starts a new file each day, and
// whenever a file has `max_lines`:  2027-03-14.log, 2027-03-14.1.log, 2027-03-14.2.log.
// After a restart it continues the last file. One thread at a time may use it.
#pragma once

#include <string>

#include "buffer/buffer.h"
#include "log/log_sink.h"
#include "log/support/append_file.h"

namespace web {

class LogFile : public LogSink {
 public:
  // Makes `folder` if it is missing, and throws if it cannot be written to.
  LogFile(std::string folder, size_t max_lines);

  void Write(std::string_view line) override;
  void Flush() override;

 private:
  std::string PathOf(int part) const;
  // Flushes, then switches to the last file that `day` has, or to its first.
  void StartDay(std::string_view day);
  // Flushes, then switches to file number `part` of the current day.
  void StartPart(int part);

  const std::string folder_;
  const size_t max_lines_;
  std::string day_;
  int part_ = 0;
  size_t lines_ = 0;  // The lines in the current file, plus those in pending_.
  Buffer pending_;    // The lines that wait for Flush().
  AppendFile file_;
};

}  // namespace web
