// A log line looks like this:  2027-03-14 15:09:26.535897 INFO  the message
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace web {

enum class LogLevel { kDebug, kInfo, kWarn, kError, kOff };

// The line, in local time, with its '\n'. Control characters in `message` are written as
// \x0a and so on, so that text from a client cannot forge a second line.
std::string FormatLogLine(std::chrono::system_clock::time_point time, LogLevel level,
                          std::string_view message);

}  // namespace web
