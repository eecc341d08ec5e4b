#include "sqlpool/private_database.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "database_fixture.h"
#include "sqlpool/sql_pool.h"
#include "sqlpool/support/child_process.h"

namespace web {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class RunningDatabase : public DatabaseTest {
 protected:
  const fs::path folder = fs::canonical(fs::path(options.socket).parent_path());
};

// These tests stop their server, so they cannot share one.
class OwnDatabase : public testing::Test {
 protected:
  pid_t ServerPid() const { return std::stoi(temp.Read(folder / "server.pid")); }

  static void WriteRow(const SqlOptions& options) {
    SqlConnection(options).Execute("CREATE TABLE t AS SELECT 'kept' AS v");
  }
  static std::string ReadRow(SqlConnection& sql) {
    return sql.Query("SELECT v FROM t").at(0).at(0);
  }

  TempDir temp;
  // Far too long for the name of a socket, and awkward in other ways.
  const fs::path folder = temp.path() / "my data: 数据" / std::string(150, 'x');
};

TEST_F(RunningDatabase, HasNoTcpPort) {
  EXPECT_THAT(sql.Query("SELECT @@skip_networking").at(0).at(0),
              testing::AnyOf("1", "ON"));
}

TEST_F(RunningDatabase, RefusesASecondUserOfItsFolderAndGoesOn) {
  EXPECT_THAT([&] { PrivateDatabase{folder}; },
              ThrowsMessage<std::runtime_error>(
                  AllOf(HasSubstr("another program"), HasSubstr("--data-dir"))));
  EXPECT_TRUE(sql.IsAlive());
}

TEST_F(OwnDatabase, ShutsOthersOutOfItsFolderAndLeavesNoProcessBehind) {
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::all);
  std::optional<PrivateDatabase> database(std::in_place, folder);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  const pid_t server = ServerPid();
  database.reset();
  EXPECT_EQ(kill(server, 0), -1);
}

TEST_F(OwnDatabase, RestartsAKilledServerAndThePoolRecovers) {
  const PrivateDatabase database(folder);
  SqlPool pool(database.options(), 2);
  WriteRow(database.options());
  const SqlPool::Lease old = pool.Acquire();
  kill(ServerPid(), SIGKILL);
  ASSERT_TRUE(Eventually([&] { return !old->IsAlive(); }));
  ASSERT_TRUE(Eventually([&] { return !ErrorCodeOf([&] { pool.Acquire(); }); }, 60s));
  EXPECT_EQ(ReadRow(*pool.Acquire()), "kept");
}

TEST_F(OwnDatabase, KeepsItsRowsForTheNextRunEvenIfItsOwnerIsKilled) {
  // The owner is a second copy of this program, which learns our folder from a variable.
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  setenv("WEBSERVER_TEST_FOLDER", folder.c_str(), /*overwrite=*/0);
  const auto write_and_die = [&] {
    fs::remove(temp.path());  // The copy's own, which it will not live to remove.
    const PrivateDatabase database(getenv("WEBSERVER_TEST_FOLDER"));
    WriteRow(database.options());
    raise(SIGKILL);
  };
  EXPECT_EXIT(write_and_die(), testing::KilledBySignal(SIGKILL), "");
  unsetenv("WEBSERVER_TEST_FOLDER");

  const PrivateDatabase next_run(folder);  // Possible only if the first server stops.
  SqlConnection sql(next_run.options());
  EXPECT_EQ(ReadRow(sql), "kept");
}

TEST_F(OwnDatabase, SaysInOneLineWhyTheServerDidNotStart) {
  { const PrivateDatabase first_run(folder); }
  for (const char* server : {"mariadbd", "mysqld"}) {
    const fs::path tables = folder / server / "ibdata1";
    if (fs::exists(tables)) temp.Write(tables, "damaged");
  }
  EXPECT_THAT([&] { PrivateDatabase{folder}; },
              ThrowsMessage<std::runtime_error>(AllOf(
                  HasSubstr("[ERROR]"), HasSubstr("server.log"), Not(HasSubstr("\n")))));
}

TEST_F(OwnDatabase, RefusesAFolderThatIsAFile) {
  EXPECT_THROW(PrivateDatabase(temp.Write("file", "")), std::system_error);
}

TEST(ChildProcessTest, ReportsWhetherTheProgramSucceeded) {
  EXPECT_TRUE(ChildProcess({"/bin/sh", "-c", "exit 0"}, STDERR_FILENO).Wait());
  EXPECT_FALSE(ChildProcess({"/bin/sh", "-c", "exit 3"}, STDERR_FILENO).Wait());
}

TEST(ChildProcessTest, PassesEachWordAsItIsAndCollectsTheOutput) {
  const TempDir temp;
  const UniqueFd output(open(temp.Write("out", "").c_str(), O_WRONLY | O_CLOEXEC));
  ChildProcess({"/bin/echo", "two  words", "$HOME"}, output.get()).Wait();
  EXPECT_EQ(temp.Read("out"), "two  words $HOME\n");
}

}  // namespace
}  // namespace web
