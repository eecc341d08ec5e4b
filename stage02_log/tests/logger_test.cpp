#include "log/logger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <ctime>

#include "support/background.h"
#include "support/eventually.h"

namespace web {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::EndsWith;

// What a Recorder was given. It outlives the Logger, which owns the Recorder.
struct Record {
  std::vector<std::string> lines;  // From the level on, without the '\n'.
  std::atomic<size_t> flushed = 0;
  std::atomic<int> flushes = 0;
  std::atomic<int> callers = 0;
  std::atomic<bool> overlapped = false;
  std::atomic<bool> stalled = false;  // While this is set, the disk does not answer.
  std::atomic<bool> flush_stalled = false;  // The same, for Flush() alone.
  std::atomic<bool> out_of_memory = false;  // The next Write() throws std::bad_alloc.
};

class Recorder : public LogSink {
 public:
  explicit Recorder(Record& record) : record_(record) {}

  void Write(std::string_view line) override {
    if (record_.out_of_memory.exchange(false)) throw std::bad_alloc();
    Enter();
    line.remove_prefix(sizeof "YYYY-MM-DD hh:mm:ss.uuuuuu");
    record_.lines.emplace_back(line.substr(0, line.size() - 1));
    --record_.callers;
  }

  void Flush() override {
    Enter();
    record_.flush_stalled.wait(true);
    ++record_.flushes;
    record_.flushed = record_.lines.size();
    --record_.callers;
  }

 private:
  void Enter() {
    if (++record_.callers > 1) record_.overlapped = true;
    record_.stalled.wait(true);
  }

  Record& record_;
};

class LoggerTest : public testing::Test {
 protected:
  ~LoggerTest() override { Stop(); }

  void Start(size_t queue_size, LogLevel level = LogLevel::kInfo) {
    Logger::Default().Configure({level, queue_size, std::make_unique<Recorder>(record)});
  }

  void Resume() {
    for (std::atomic<bool>* stalled : {&record.stalled, &record.flush_stalled}) {
      *stalled = false;
      stalled->notify_all();
    }
  }

  void Stop() {
    Resume();
    Background("the writer must end once the queue is closed and empty", [] {
      Logger::Default().Configure({});
    }).Result();
  }

  static auto StartLogging(int lines) {
    return Background("a line that has room must not wait", [lines] {
      for (int i = 0; i < lines; ++i) LOG_INFO("{}", i);
    });
  }

  Record record;
};

class SyncLogger : public LoggerTest {};
class AsyncLogger : public LoggerTest {};

TEST(LogLine, HasTheLocalTimeToTheMicrosecondAndTheLevel) {
  tm parts{};
  strptime("2001-02-03 04:05:06", "%F %T", &parts);
  parts.tm_isdst = -1;
  const auto time = std::chrono::system_clock::from_time_t(mktime(&parts));
  EXPECT_EQ(FormatLogLine(time + 7us, LogLevel::kWarn, "a"),
            "2001-02-03 04:05:06.000007 WARN  a\n");
  EXPECT_EQ(FormatLogLine(time + 1999999us, LogLevel::kError, "b"),
            "2001-02-03 04:05:07.999999 ERROR b\n");
}

TEST(LogLine, EscapesWhatCouldForgeALine) {
  EXPECT_THAT(FormatLogLine({}, LogLevel::kInfo, "a\r\nb\x1b 张三"),
              EndsWith(" a\\x0d\\x0ab\\x1b 张三\n"));
}

TEST_F(SyncLogger, HasFlushedTheLineWhenItReturns) {
  Start(0);
  LOG_INFO("{} and {}", 1, "two");
  EXPECT_THAT(record.lines, ElementsAre("INFO  1 and two"));
  EXPECT_EQ(record.flushed, 1U);
}

TEST_F(SyncLogger, SkipsLinesBelowItsLevel) {
  Start(0, LogLevel::kWarn);
  LOG_DEBUG("d");
  LOG_INFO("i");
  LOG_WARN("w");
  LOG_ERROR("e");
  EXPECT_THAT(record.lines, ElementsAre("WARN  w", "ERROR e"));
}

TEST_F(SyncLogger, DoesNotEvaluateTheArgumentsOfASkippedLine) {
  Start(0, LogLevel::kOff);
  int evaluated = 0;
  LOG_ERROR("{}", ++evaluated);
  EXPECT_EQ(evaluated, 0);
}

TEST_F(SyncLogger, NeitherCutsNorInterpretsAnArgument) {
  const std::string text = "{} %s %n" + std::string(100'000, 'x');
  Start(0);
  LOG_INFO("{}", text);
  EXPECT_TRUE(record.lines == std::vector{"INFO  " + text});
}

TEST_F(SyncLogger, LetsOneThreadAtATimeIntoTheSink) {
  Start(0);
  record.stalled = true;
  auto first = StartLogging(500);
  auto second = StartLogging(500);
  EXPECT_TRUE(first.IsWaiting() && second.IsWaiting());
  Resume();
  first.Result();
  second.Result();
  EXPECT_FALSE(record.overlapped);
  EXPECT_EQ(record.lines.size(), 1000U);
}

TEST_F(SyncLogger, KeepsOtherThreadsOutOfTheSinkDuringFlushToo) {
  Start(0);
  record.flush_stalled = true;
  auto first = StartLogging(1);
  auto second = StartLogging(1);
  EXPECT_TRUE(first.IsWaiting() && second.IsWaiting());
  Resume();
  first.Result();
  second.Result();
  EXPECT_FALSE(record.overlapped) << "hold sink_mutex_ across both Write() and Flush()";
}

TEST_F(SyncLogger, DropsTheLineAndDoesNotThrowWhenMemoryHasRunOut) {
  Start(0);
  record.out_of_memory = true;
  EXPECT_NO_THROW(LOG_ERROR("lost"));
  LOG_INFO("kept");
  EXPECT_THAT(record.lines, ElementsAre("INFO  kept"));
}

TEST_F(AsyncLogger, TheWriterGoesOnAfterMemoryHasRunOut) {
  Start(100);
  record.out_of_memory = true;
  LOG_INFO("lost");
  ASSERT_TRUE(Eventually([&] { return !record.out_of_memory; }));
  LOG_INFO("kept");
  Stop();
  EXPECT_THAT(record.lines, ElementsAre("INFO  kept"));
}

TEST_F(AsyncLogger, FlushesALoneLineWithoutBeingAsked) {
  Start(100);
  for (const size_t count : {1, 2}) {
    LOG_INFO("alone");
    ASSERT_TRUE(Eventually([&] { return record.flushed == count; }));
  }
}

TEST_F(AsyncLogger, AStalledSinkDoesNotDelayABurstThatFitsTheQueue) {
  Start(100);
  record.stalled = true;
  StartLogging(100).Result();
  EXPECT_EQ(record.flushed, 0U);
  Stop();
  EXPECT_EQ(record.flushed, 100U);
}

TEST_F(AsyncLogger, FlushesOnceForABatchAndNotForEachLine) {
  Start(100);
  record.stalled = true;
  StartLogging(100).Result();
  Stop();
  EXPECT_THAT(record.flushes.load(), testing::AnyOf(1, 2));
}

TEST_F(AsyncLogger, AFullQueueMakesTheCallerWaitAndKeepsEveryLineInOrder) {
  Start(4);
  record.stalled = true;
  auto caller = StartLogging(1000);
  EXPECT_TRUE(caller.IsWaiting());
  Resume();
  caller.Result();
  Stop();
  ASSERT_EQ(record.lines.size(), 1000U);
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(record.lines[i], "INFO  " + std::to_string(i));
}

TEST_F(AsyncLogger, LosesNoLineAtExit) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto log_and_exit = [] {
    Logger::Default().Configure({.queue_size = 1000});
    LOG_INFO("last words");
    std::exit(0);
  };
  EXPECT_EXIT(log_and_exit(), testing::ExitedWithCode(0), "INFO  last words");
}

}  // namespace
}  // namespace web
