#include "log/log_file.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "log/support/disk_space.h"
#include "support/temp_dir.h"

namespace web {
namespace {

class LogFileTest : public testing::Test {
 protected:
  // One run of a program: opens the log, writes `lines` in one batch, and ends.
  void Run(size_t max_lines, const std::vector<std::string>& lines) {
    LogFile log(folder.path(), max_lines);
    for (const std::string& line : lines) log.Write(line + "\n");
    log.Flush();
  }

  TempDir folder;
};

TEST_F(LogFileTest, NamesTheFileAfterTheDateInTheLine) {
  Run(10, {"2001-02-03 a", "2001-02-03 b"});
  EXPECT_EQ(folder.Read("2001-02-03.log"), "2001-02-03 a\n2001-02-03 b\n");
}

TEST_F(LogFileTest, StartsANewFileEachDay) {
  Run(10, {"2001-02-03 a", "2001-02-04 b", "2001-03-04 c"});
  EXPECT_EQ(folder.Read("2001-02-03.log"), "2001-02-03 a\n");
  EXPECT_EQ(folder.Read("2001-02-04.log"), "2001-02-04 b\n");
  EXPECT_EQ(folder.Read("2001-03-04.log"), "2001-03-04 c\n") << "the month counts too";
}

TEST_F(LogFileTest, StartsANewFileAtExactlyTheLineLimit) {
  Run(2,
      {"2001-02-03 a", "2001-02-03 b", "2001-02-03 c", "2001-02-03 d", "2001-02-03 e"});
  EXPECT_EQ(folder.Read("2001-02-03.log"), "2001-02-03 a\n2001-02-03 b\n");
  EXPECT_EQ(folder.Read("2001-02-03.1.log"), "2001-02-03 c\n2001-02-03 d\n");
  EXPECT_EQ(folder.Read("2001-02-03.2.log"), "2001-02-03 e\n");
}

TEST_F(LogFileTest, CountsFromZeroEachDay) {
  Run(1, {"2001-02-03 a", "2001-02-03 b", "2001-02-04 c"});
  EXPECT_EQ(folder.Read("2001-02-04.log"), "2001-02-04 c\n");
}

TEST_F(LogFileTest, NeverGoesBackToYesterday) {
  Run(10, {"2001-02-04 a", "2001-02-03 late"});
  EXPECT_EQ(folder.Read("2001-02-04.log"), "2001-02-04 a\n2001-02-03 late\n");
}

TEST_F(LogFileTest, ARestartAppendsToTheLastFileAndCountsItsLines) {
  Run(2, {"2001-02-03 a", "2001-02-03 b", "2001-02-03 c"});
  Run(2, {"2001-02-03 d", "2001-02-03 e"});
  EXPECT_EQ(folder.Read("2001-02-03.1.log"), "2001-02-03 c\n2001-02-03 d\n");
  EXPECT_EQ(folder.Read("2001-02-03.2.log"), "2001-02-03 e\n");
}

TEST_F(LogFileTest, ARestartLeavesAFileThatIsOverTheLimitAlone) {
  Run(10, {"2001-02-03 a", "2001-02-03 b"});
  Run(1, {"2001-02-03 c"});
  EXPECT_EQ(folder.Read("2001-02-03.1.log"), "2001-02-03 c\n");
}

TEST_F(LogFileTest, EndsALineThatACrashCutShort) {
  folder.Write("2001-02-03.log", "2001-02-03 cut sh");
  Run(10, {"2001-02-03 a"});
  EXPECT_EQ(folder.Read("2001-02-03.log"), "2001-02-03 cut sh\n2001-02-03 a\n");
}

TEST_F(LogFileTest, WritesNothingBeforeFlush) {
  LogFile log(folder.path(), 10);
  log.Write("2001-02-03 a\n");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()))
      << "leave the writing to Flush(), so that a batch costs one system call";
}

// Logs a line, lets `change` happen to the folder "logs" as if another program did it,
// and logs `max_lines` more.
template <typename Change>
void LogAround(const TempDir& folder, size_t max_lines, Change change) {
  LogFile log(folder.path() / "logs", max_lines);
  log.Write("2001-02-03 a\n");
  log.Flush();
  change(folder.path() / "logs");
  std::this_thread::sleep_for(std::chrono::milliseconds(1));  // Past kCheckInterval.
  for (size_t i = 0; i < max_lines; ++i) {
    log.Write("2001-02-03 b\n");
    log.Flush();
  }
}

TEST_F(LogFileTest, MakesADeletedFileAgainAndCountsItsLinesFromZero) {
  LogAround(folder, 2, [](const auto& logs) { remove(logs / "2001-02-03.log"); });
  EXPECT_EQ(folder.Read("logs/2001-02-03.log"), "2001-02-03 b\n2001-02-03 b\n");
}

TEST_F(LogFileTest, MakesADeletedFolderAgain) {
  LogAround(folder, 2, [](const auto& logs) { remove_all(logs); });
  EXPECT_EQ(folder.Read("logs/2001-02-03.log"), "2001-02-03 b\n2001-02-03 b\n");
}

TEST_F(LogFileTest, MakesADeletedFolderAgainForTheNextPart) {
  LogAround(folder, 1, [](const auto& logs) { remove_all(logs); });
  EXPECT_EQ(folder.Read("logs/2001-02-03.1.log"), "2001-02-03 b\n");
}

TEST_F(LogFileTest, DoesNotFollowARenamedFolder) {
  LogAround(folder, 2, [&](const auto& logs) { rename(logs, folder.path() / "old"); });
  EXPECT_EQ(folder.Read("old/2001-02-03.log"), "2001-02-03 a\n");
  EXPECT_EQ(folder.Read("logs/2001-02-03.log"), "2001-02-03 b\n2001-02-03 b\n");
}

TEST_F(LogFileTest, GoesOnInAFileThatReplacedTheRenamedOne) {
  LogAround(folder, 2, [&](const auto& logs) {
    rename(logs / "2001-02-03.log", logs / "old");
    folder.Write("logs/2001-02-03.log", "new\n");
  });
  EXPECT_EQ(folder.Read("logs/old"), "2001-02-03 a\n");
  EXPECT_EQ(folder.Read("logs/2001-02-03.log"), "new\n2001-02-03 b\n");
  EXPECT_EQ(folder.Read("logs/2001-02-03.1.log"), "2001-02-03 b\n");
}

TEST_F(LogFileTest, MakesAMissingFolder) {
  LogFile log(folder.path() / "my logs/日志", 10);
  log.Write("2001-02-03 a\n");
  log.Flush();
  EXPECT_EQ(folder.Read("my logs/日志/2001-02-03.log"), "2001-02-03 a\n");
}

TEST_F(LogFileTest, RefusesAFolderThatIsAFile) {
  EXPECT_THROW(LogFile(folder.Write("file", ""), 10), std::system_error);
}

TEST_F(LogFileTest, RefusesALimitOfNoLines) {
  EXPECT_THROW(LogFile(folder.path(), 0), std::invalid_argument);
}

TEST_F(LogFileTest, SaysOnceThatTheDiskIsFullAndGoesOnWhenThereIsRoom) {
  // A limit on the size of files fails a write just as a full disk does.
  const std::string line = "2001-02-03 " + std::string(5000, 'x') + "\n";
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{4096, usual.rlim_max};
  const auto handler = signal(SIGXFSZ, SIG_IGN);
  LogFile log(folder.path(), 10);

  testing::internal::CaptureStderr();
  setrlimit(RLIMIT_FSIZE, &full);
  for (int i = 0; i < 3; ++i) {
    log.Write(line);
    log.Flush();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, handler);
  const std::string said = testing::internal::GetCapturedStderr();
  log.Write("2001-02-03 room again\n");
  log.Flush();

  EXPECT_EQ(std::count(said.begin(), said.end(), '\n'), 1) << said;
  EXPECT_EQ(folder.Read("2001-02-03.log"),
            line.substr(0, 4096) + "\n2001-02-03 room again\n");
}

TEST(DiskSpace, TheReserveIsAQuarterOfASmallDiskAndFixedOnALargeOne) {
  constexpr uint64_t kMiB = uint64_t{1} << 20;
  EXPECT_EQ(DiskReserve(64 * kMiB), 16 * kMiB);
  EXPECT_EQ(DiskReserve(4'000'000 * kMiB), 256 * kMiB);
}

TEST(DiskSpace, CountsTheBytesThatAreAboutToBeWritten) {
  const TempDir folder;
  EXPECT_FALSE(IsDiskNearlyFull(folder.path(), 1));
  EXPECT_TRUE(IsDiskNearlyFull(folder.path(), space(folder.path()).capacity));
  EXPECT_TRUE(IsDiskNearlyFull(folder.path(), UINT64_MAX));
  EXPECT_FALSE(IsDiskNearlyFull(folder.path() / "missing", UINT64_MAX));
}

}  // namespace
}  // namespace web
