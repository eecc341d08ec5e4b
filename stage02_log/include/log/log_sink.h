// A LogSink is where finished lines go. The Logger owns it and calls it from one thread
// at a time.
#pragma once

#include <string_view>

namespace web {

class LogSink {
 public:
  virtual ~LogSink() = default;

  // Takes one line, which starts with its date (YYYY-MM-DD) and ends with '\n'.
  // The sink may keep it in memory until Flush().
  virtual void Write(std::string_view line) = 0;
  virtual void Flush() = 0;
};

}  // namespace web
