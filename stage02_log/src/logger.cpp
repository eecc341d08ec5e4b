#include "log/logger.h"

#include "log/support/standard_error.h"

namespace web {

namespace {
// How long the writer waits for more lines, so that one system call writes many.
constexpr std::chrono::milliseconds kMaxBatchDelay{10};
}  // namespace

Logger& Logger::Default() {
  static Logger logger;  // C++ makes sure that only one thread constructs it.
  return logger;
}

void Logger::Configure(LogOptions options) {
  Drain();
  level_ = options.level;
  sink_ = options.sink ? std::move(options.sink) : std::make_unique<StandardError>();
  if (options.queue_size > 0) {
    queue_ = std::make_unique<BlockingQueue<std::string>>(options.queue_size);
    writer_ = std::thread([this] { RunWriterAndCatch(); });
  }
}

// Task 6 [SyncLogger]: queue the line if there is a queue; otherwise write it now.
void Logger::Submit(std::string line) {
  if (queue_) {
    queue_->Push(std::move(line));
    return;
  }
  const std::lock_guard lock(sink_mutex_);
  sink_->Write(line);
  sink_->Flush();
}

// Task 7 [AsyncLogger]: write batch after batch until the queue is closed and empty.
void Logger::RunWriter() {
  while (true) {
    const std::deque<std::string> batch = queue_->PopBatch(kMaxBatchDelay);
    if (batch.empty()) return;
    for (const std::string& line : batch) sink_->Write(line);
    sink_->Flush();  // One system call for the whole batch.
  }
}

void Logger::RunWriterAndCatch() {
  while (true) {
    try {
      return RunWriter();
    } catch (const std::bad_alloc&) {
      std::this_thread::sleep_for(kMaxBatchDelay);  // Then try again, with a new batch.
    }
  }
}

void Logger::Drain() {
  if (!queue_) return;
  queue_->Close();
  writer_.join();
  queue_.reset();
}

}  // namespace web
