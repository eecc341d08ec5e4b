// Logger turns messages into lines and passes them to a sink: at once (synchronous), or
// through a queue and a writer thread (asynchronous), so that callers do not wait.
//
//     LOG_INFO("{} signed the book", name);
//
// Any thread may log. No thread may log during Configure() or the destructor.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <thread>

#include "log/blocking_queue.h"
#include "log/log_line.h"
#include "log/log_sink.h"

namespace web {

struct LogOptions {
  LogLevel level = LogLevel::kInfo;  // Anything below this is skipped.
  size_t queue_size = 0;             // In lines; 0 logs synchronously.
  std::unique_ptr<LogSink> sink{};   // Standard error, if there is none.
};

class Logger {
 public:
  explicit Logger(LogOptions options = {}) { Configure(std::move(options)); }
  ~Logger() { Drain(); }

  // The logger behind the LOG_* macros. At exit, it writes out what is queued.
  static Logger& Default();

  // Writes out what is queued, then starts again with `options`.
  void Configure(LogOptions options);

  bool IsEnabled(LogLevel level) const { return level >= level_; }

  // Blocks while the queue is full: a line is dropped only if memory has run out.
  template <typename... Args>
  void Log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
    if (!IsEnabled(level)) return;
    try {
      fmt::memory_buffer text;  // On the stack, unless the message is long.
      fmt::format_to(fmt::appender(text), format, std::forward<Args>(args)...);
      const auto now = std::chrono::system_clock::now();
      Submit(FormatLogLine(now, level, {text.data(), text.size()}));
    } catch (const std::bad_alloc&) {
      // Drop the line. The caller may be in a catch block, reporting this same problem.
    }
  }

 private:
  void Submit(std::string line);
  void RunWriter();
  void RunWriterAndCatch();
  void Drain();

  LogLevel level_ = LogLevel::kInfo;
  std::unique_ptr<LogSink> sink_;
  std::mutex sink_mutex_;  // Guards the sink if there is no writer thread.
  std::unique_ptr<BlockingQueue<std::string>> queue_;  // Null if synchronous.
  std::thread writer_;
};

}  // namespace web

// Macros, so that the arguments of a skipped line are not even evaluated.
#define LOG_AT(level, ...)                                               \
  do {                                                                   \
    ::web::Logger& web_logger = ::web::Logger::Default();                \
    if (web_logger.IsEnabled(level)) web_logger.Log(level, __VA_ARGS__); \
  } while (false)

#define LOG_DEBUG(...) LOG_AT(::web::LogLevel::kDebug, __VA_ARGS__)
#define LOG_INFO(...) LOG_AT(::web::LogLevel::kInfo, __VA_ARGS__)
#define LOG_WARN(...) LOG_AT(::web::LogLevel::kWarn, __VA_ARGS__)
#define LOG_ERROR(...) LOG_AT(::web::LogLevel::kError, __VA_ARGS__)
