#include "log/log_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

namespace web {

namespace {

constexpr std::string_view kLevelNames[] = {" DEBUG ", " INFO  ", " WARN  ", " ERROR "};

// Formatting the date takes longer than all the rest of a line, so each thread does it
// once a second.
std::string_view DateAndTime(time_t second) {
  thread_local time_t cached_second = -1;
  thread_local char text[sizeof "YYYY-MM-DD hh:mm:ss"];
  if (second != cached_second) {
    tm parts{};
    strftime(text, sizeof text, "%F %T", localtime_r(&second, &parts));
    cached_second = second;
  }
  return {text, sizeof text - 1};
}

void AppendMicroseconds(std::string& line, long micros) {
  char text[] = ".000000";
  for (int i = 6; i > 0; --i, micros /= 10) {
    text[i] = static_cast<char>('0' + micros % 10);
  }
  line.append(text, sizeof text - 1);
}

bool IsControl(unsigned char c) { return c < 0x20 || c == 0x7f; }

void AppendEscaped(std::string& line, std::string_view message) {
  if (std::ranges::none_of(message, [](char c) { return IsControl(c); })) {
    line += message;
    return;
  }
  for (const char c : message) {
    if (IsControl(c)) {
      line += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      line += c;
    }
  }
}

}  // namespace

std::string FormatLogLine(std::chrono::system_clock::time_point time, LogLevel level,
                          std::string_view message) {
  const long micros = time.time_since_epoch() / std::chrono::microseconds(1);
  std::string line;
  line.reserve(sizeof "YYYY-MM-DD hh:mm:ss.uuuuuu LEVEL " + message.size());
  line += DateAndTime(micros / 1'000'000);
  AppendMicroseconds(line, micros % 1'000'000);
  line += kLevelNames[static_cast<size_t>(level)];
  AppendEscaped(line, message);
  line += '\n';
  return line;
}

}  // namespace web
