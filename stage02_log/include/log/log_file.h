// LogFile is the sink that writes into a folder. It starts a new file each day, and
// whenever a file has `max_lines`:  2027-03-14.log, 2027-03-14.1.log, 2027-03-14.2.log.
// After a restart it goes on where the last run stopped.
// The Logger owns it and calls it from one thread at a time.
#pragma once

#include <string>

#include "buffer/buffer.h"
#include "buffer/unique_fd.h"
#include "log/log_sink.h"

namespace web {

class LogFile : public LogSink {
 public:
  // Makes `folder` if it is missing, and throws if it cannot be written to.
  LogFile(std::string folder, size_t max_lines);

  void Write(std::string_view line) override;
  void Flush() override;

 private:
  // Returns false, with errno set, if some of pending_ could not be written.
  bool WritePending();
  std::string PathOf(int part) const;

  // Flushes, then goes on in the last file that `day` has, or in its first.
  void StartDay(std::string_view day);
  // Flushes, then goes on in file number `part` of the current day.
  void StartPart(int part);
  // Sets lines_ and torn_ from what an earlier run left in the current file.
  void CountEarlierLines();

  const std::string folder_;
  const size_t max_lines_;
  std::string day_;
  int part_ = 0;
  size_t lines_ = 0;  // In the current file, with those in pending_.
  Buffer pending_;
  UniqueFd file_;
  bool torn_ = false;        // The file ends in the middle of a line.
  bool has_warned_ = false;  // Of lost lines. Once is enough.
};

}  // namespace web
