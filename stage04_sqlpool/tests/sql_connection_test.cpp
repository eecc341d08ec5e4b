#include "sqlpool/sql_connection.h"

#include <gtest/gtest.h>

#include <limits>

#include "buffer/socket.h"
#include "database_fixture.h"
#include "support/background.h"
#include "support/bytes.h"

namespace web {
namespace {

using Rows = std::vector<SqlRow>;

class SqlValues : public DatabaseTest {
 protected:
  // Stores `value` in a column of `type`, and returns what the server has then.
  std::string RoundTrip(const std::string& type, const SqlValue& value) {
    sql.Execute("CREATE TEMPORARY TABLE t (v " + type + " NOT NULL)");
    sql.Execute("INSERT INTO t VALUES (?)", {value});
    std::string stored = sql.Query("SELECT v FROM t").at(0).at(0);
    sql.Execute("DROP TABLE t");
    return stored;
  }
};

class SqlStatements : public DatabaseTest {
 protected:
  SqlStatements() { sql.Execute("CREATE TABLE t (v VARCHAR(3) PRIMARY KEY)"); }
  uint64_t Insert(std::string_view value) {
    return sql.Execute("INSERT INTO t VALUES (?)", {value});
  }
};

class SqlConnect : public DatabaseTest {};

TEST_F(SqlValues, TextThatLooksLikeSqlStaysText) {
  for (const char* text : {"' OR '1'='1", "'); DROP TABLE t; -- ", "\\' \" ? % _ #"}) {
    EXPECT_EQ(RoundTrip("TEXT", text), text);
  }
}

TEST_F(SqlValues, ChineseAndEmojiArriveAsCharacters) {
  EXPECT_EQ(RoundTrip("VARCHAR(3)", "张三😀"), "张三😀");
}

TEST_F(SqlValues, EmptyTextIsNotNull) {
  EXPECT_EQ(RoundTrip("TEXT", std::string_view()), "");
}

TEST_F(SqlValues, TextEndsWhereTheViewEnds) {
  EXPECT_EQ(RoundTrip("TEXT", std::string_view("abcdef", 3)), "abc");
}

TEST_F(SqlValues, BytesOfAnyValueAndLengthSurvive) {
  for (const size_t size : {1, 255, 256, 257, 65'536, 1'000'000}) {
    const std::string bytes = '\0' + RandomBytes(size - 1);
    EXPECT_TRUE(RoundTrip("LONGBLOB", bytes) == bytes) << size << " bytes";
  }
}

TEST_F(SqlValues, NumbersKeepAllTheirBitsAndTheirSign) {
  using Limits = std::numeric_limits<int64_t>;
  for (const int64_t number : {int64_t{0}, int64_t{-1}, Limits::min(), Limits::max()}) {
    EXPECT_EQ(RoundTrip("BIGINT", number), std::to_string(number));
  }
}

TEST_F(SqlValues, EachValueGoesToItsOwnQuestionMark) {
  EXPECT_EQ(sql.Query("SELECT ?, ? + 0, ?, ? + 0", {"a", int64_t{1}, "b", int64_t{2}}),
            (Rows{{"a", "1", "b", "2"}}))
      << "point at the caller's value, not at a copy that dies";
}

TEST_F(SqlStatements, ReturnsEveryRowWithLongShortAndNullValuesMixed) {
  for (const char* size : {"300", "2", "900"}) Insert(size);
  const Rows expected = {{std::string(2, 'x'), "", "2"},
                         {std::string(300, 'x'), "", "300"},
                         {std::string(900, 'x'), "", "900"}};
  EXPECT_EQ(sql.Query("SELECT REPEAT('x', v), NULL, v FROM t ORDER BY v"), expected);
}

TEST_F(SqlStatements, CountsTheRowsThatChanged) {
  EXPECT_EQ(Insert("a"), 1U);
  EXPECT_EQ(Insert("b"), 1U);
  EXPECT_EQ(sql.Execute("DELETE FROM t"), 2U);
}

TEST_F(SqlStatements, AWriteIsCommittedAtOnce) {
  Insert("a");
  EXPECT_EQ(SqlConnection(options).Query("SELECT v FROM t"), Rows{{"a"}});
}

TEST_F(SqlStatements, RowsThatNobodyWantsDoNotBlockTheNextStatement) {
  sql.Execute("SELECT 1 UNION SELECT 2");
  EXPECT_EQ(Insert("a"), 1U);
}

TEST_F(SqlStatements, RefusesAValueThatIsTooLongInsteadOfCuttingIt) {
  EXPECT_THROW(Insert("abcd"), SqlError);
  EXPECT_EQ(sql.Query("SELECT v FROM t"), Rows{});
}

TEST_F(SqlStatements, RefusesTheWrongNumberOfValues) {
  EXPECT_THROW(sql.Query("SELECT ?, ?", {"one"}), std::invalid_argument);
}

TEST_F(SqlStatements, ADuplicateKeyHasItsCodeAndHarmsNothing) {
  Insert("a");
  EXPECT_EQ(ErrorCodeOf([&] { Insert("a"); }), SqlError::kDuplicateKey);
  EXPECT_TRUE(sql.IsAlive());
  EXPECT_EQ(Insert("b"), 1U);
}

TEST_F(SqlStatements, AnyOtherErrorMakesIsAliveFalse) {
  EXPECT_EQ(ErrorCodeOf([&] { sql.Query("SELECT v FROM nowhere"); }),
            1146U);  // No such table.
  EXPECT_FALSE(sql.IsAlive());
}

TEST_F(SqlConnect, ALostConnectionFailsAndDoesNotReconnectByItself) {
  SqlConnection victim(options);
  Kill(IdOf(victim));
  EXPECT_FALSE(victim.IsAlive());
  EXPECT_THROW(IdOf(victim), SqlError);
}

// How many pings the server counts for one IsAlive() that follows a query.
int PingsForOneCheck(SqlOptions options, std::chrono::seconds ping_after) {
  options.ping_after = ping_after;
  SqlConnection sql(options);
  const auto pings = [&] {
    return std::stoi(sql.Query("SHOW STATUS LIKE 'Com_admin_commands'").at(0).at(1));
  };
  const int before = pings();
  EXPECT_TRUE(sql.IsAlive());
  return pings() - before;
}

TEST_F(SqlConnect, PingsOnlyAConnectionThatHasBeenQuiet) {
  EXPECT_EQ(PingsForOneCheck(options, std::chrono::hours(1)), 0);
  EXPECT_EQ(PingsForOneCheck(options, std::chrono::seconds(0)), 1);
}

TEST_F(SqlConnect, NoticesADisconnectHoweverRecentlyTheServerAnswered) {
  SqlOptions trusting = options;
  trusting.ping_after = std::chrono::hours(1);
  SqlConnection victim(trusting);
  Kill(IdOf(victim));
  EXPECT_FALSE(victim.IsAlive());
}

TEST_F(SqlConnect, CreatesADatabaseWhateverItsName) {
  SqlOptions odd = options;
  odd.database = options.database + "`; my-库";
  EXPECT_EQ(ErrorCodeOf([&] { SqlConnection{odd}; }), SqlError::kUnknownDatabase);
  CreateDatabaseIfMissing(odd);
  EXPECT_EQ(SqlConnection(odd).Query("SELECT DATABASE()"), Rows{{odd.database}});
}

TEST_F(SqlConnect, GivesUpOnAServerThatNeverAnswers) {
  const UniqueFd silent = Listen("127.0.0.1", 0);
  SqlOptions remote;
  remote.port = Address::OfSocket(silent.get()).port();
  remote.timeout = std::chrono::seconds(1);
  Background connect("connecting has a timeout", [&] { SqlConnection{remote}; });
  EXPECT_THROW(connect.Result(), SqlError);
}

}  // namespace
}  // namespace web
