#include "sqlpool/migrate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "database_fixture.h"
#include "sqlpool/support/connect.h"

namespace web {
namespace {

using Rows = std::vector<SqlRow>;
using Steps = std::vector<std::string_view>;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

// If any of these ran twice, it would fail or leave a different result.
const Steps kSteps = {
    "CREATE TABLE drafts (id INT AUTO_INCREMENT PRIMARY KEY, n INT)",
    "INSERT INTO drafts (n) VALUES (1)",
    "ALTER TABLE drafts ADD COLUMN title INT DEFAULT 7",
    "ALTER TABLE drafts ADD INDEX (title)",
    "UPDATE drafts SET n = n + 1",
    "ALTER TABLE drafts RENAME COLUMN title TO subject",
    "RENAME TABLE drafts TO `my posts`",
};

class Migrations : public DatabaseTest {
 protected:
  static Steps First(size_t count) { return {kSteps.data(), kSteps.data() + count}; }

  void ExpectEachStepRanOnce() {
    EXPECT_EQ(sql.Query("SELECT n, subject FROM `my posts`"), (Rows{{"2", "7"}}));
    EXPECT_EQ(sql.Query("SHOW INDEX FROM `my posts`").size(), 2U);
  }

  // Runs Migrate() and ends its session while it waits for something that `blocker`
  // holds.
  void Interrupt(const Steps& steps, SqlConnection& blocker,
                 const std::string& waiting_in) {
    const std::jthread migration(
        [&] { EXPECT_THROW(Migrate(pool, "board", steps), SqlError); });
    Rows sessions;
    EXPECT_TRUE(Eventually([&] {
      sessions = sql.Query(
          "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND "
          "state IN ('User lock', 'Waiting for table metadata lock') AND info LIKE ?",
          {waiting_in + "%"});
      return !sessions.empty();
    }));
    Kill(sessions.at(0).at(0));
    blocker.Rollback();
  }

  // Stops Migrate() after the last of `steps` has run, but before it is marked as done.
  void InterruptBeforeTheMark(const Steps& steps) {
    SqlConnection blocker(options);
    blocker.Query("SELECT GET_LOCK(DATABASE(), 20)");
    ASSERT_EQ(
        mysql_query(ConnectToDatabase(options).get(),
                    "CREATE TRIGGER pause BEFORE INSERT ON feature_migrations FOR EACH "
                    "ROW SET @x = IF(NEW.done, GET_LOCK(DATABASE(), 60), 0)"),
        0);
    Interrupt(steps, blocker, "");
    ASSERT_EQ(mysql_query(ConnectToDatabase(options).get(), "DROP TRIGGER pause"), 0);
  }

  SqlPool pool{options, 4};
};

TEST_F(Migrations, RunOnlyTheNewSteps) {
  Migrate(pool, "board", First(2));
  Migrate(pool, "board", kSteps);
  Migrate(pool, "board", kSteps);
  ExpectEachStepRanOnce();
}

TEST_F(Migrations, AreCountedForEachFeatureApart) {
  Migrate(pool, "board", First(2));
  Migrate(pool, "chat", {"CREATE TABLE messages (v INT)"});
  Migrate(pool, "board", First(2));
  EXPECT_EQ(sql.Query("SELECT COUNT(*) FROM messages"), Rows{{"0"}});
}

TEST_F(Migrations, RefuseADatabaseFromANewerProgram) {
  Migrate(pool, "board", First(2));
  EXPECT_THAT([&] { Migrate(pool, "board", First(1)); },
              ThrowsMessage<std::runtime_error>(
                  AllOf(HasSubstr("'board'"), HasSubstr("newer"), HasSubstr("upgrade"))));
}

TEST_F(Migrations, RefuseAStepThatWasEditedButAllowNewSpacing) {
  Migrate(pool, "board", {"CREATE TABLE t (a INT)"});
  Migrate(pool, "board", {"CREATE TABLE t (\n  a INT\n)"});
  EXPECT_THAT([&] { Migrate(pool, "board", {"CREATE TABLE t (a INT, b INT)"}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("step 1 of 'board'")));
}

TEST_F(Migrations, NameAStepThatFailsAndRunItAfterARepair) {
  sql.Execute("CREATE TABLE drafts (other INT)");
  for (int start = 0; start < 2; ++start) {
    EXPECT_THAT([&] { Migrate(pool, "board", First(2)); },
                ThrowsMessage<SqlError>(
                    AllOf(HasSubstr("step 1 of 'board'"), HasSubstr("already exists"))));
  }
  sql.Execute("DROP TABLE drafts");
  Migrate(pool, "board", First(2));
  EXPECT_EQ(sql.Query("SELECT n FROM drafts"), Rows{{"1"}});
}

TEST_F(Migrations, RunOnceWhenServersStartTogether) {
  std::vector<std::jthread> servers(4);
  for (std::jthread& server : servers) {
    server = std::jthread([&] { EXPECT_NO_THROW(Migrate(pool, "board", kSteps)); });
  }
  servers.clear();
  ExpectEachStepRanOnce();
}

TEST_F(Migrations, RunOnceWhenKilledBetweenEachStepAndItsMark) {
  for (size_t count = 1; count <= kSteps.size(); ++count) {
    Migrate(pool, "board", First(count - 1));
    InterruptBeforeTheMark(First(count));
  }
  Migrate(pool, "board", kSteps);
  ExpectEachStepRanOnce();
}

TEST_F(Migrations, RefuseANewerStepThatTookEffectButHasNoMark) {
  Migrate(pool, "board", First(2));
  InterruptBeforeTheMark(First(3));
  EXPECT_THAT([&] { Migrate(pool, "board", First(2)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("newer")));
}

TEST_F(Migrations, RepeatAStepThatWasKilledBeforeItTookEffect) {
  Migrate(pool, "board", First(2));
  SqlConnection blocker(options);
  blocker.Begin();
  blocker.Query("SELECT n FROM drafts");  // ALTER waits for this transaction.
  Interrupt(First(3), blocker, "ALTER");

  // None of these changes may be taken for the effect of the step.
  sql.Execute("INSERT INTO drafts (n) VALUES (5)");
  sql.Execute("CREATE TABLE draft (v INT)");
  Migrate(pool, "other", {"ALTER TABLE drafts ADD COLUMN other INT"});

  Migrate(pool, "board", First(3));
  EXPECT_EQ(sql.Query("SELECT title FROM drafts"), (Rows{{"7"}, {"7"}}));
}

}  // namespace
}  // namespace web
