#include "sqlpool/transaction.h"

#include <gtest/gtest.h>

#include "database_fixture.h"

namespace web {
namespace {

using Rows = std::vector<SqlRow>;

class PoolWithTable : public DatabaseTest {
 protected:
  PoolWithTable() { sql.Execute("CREATE TABLE t (v INT PRIMARY KEY)"); }

  // What another connection sees, and so what has been committed.
  Rows Committed() { return sql.Query("SELECT v FROM t ORDER BY v"); }

  SqlPool pool{options, 1};
};

class Transactions : public PoolWithTable {};
class CleanConnections : public PoolWithTable {};

TEST_F(Transactions, TakeEffectOnlyAtCommit) {
  Transaction transaction(pool);
  transaction->Execute("INSERT INTO t VALUES (1)");
  transaction->Execute("INSERT INTO t VALUES (2)");
  EXPECT_EQ(Committed(), Rows{});
  transaction.Commit();
  EXPECT_EQ(Committed(), (Rows{{"1"}, {"2"}}));
}

TEST_F(Transactions, RollBackUnlessCommittedAndKeepTheirConnection) {
  const std::string id = IdOf(*pool.Acquire());
  Transaction(pool)->Execute("INSERT INTO t VALUES (1)");
  pool.Acquire()->Execute("INSERT INTO t VALUES (2)");
  EXPECT_EQ(Committed(), Rows{{"2"}});
  EXPECT_EQ(IdOf(*pool.Acquire()), id);
}

TEST_F(Transactions, GoOnAfterADuplicateKey) {
  Transaction transaction(pool);
  transaction->Execute("INSERT INTO t VALUES (1)");
  EXPECT_THROW(transaction->Execute("INSERT INTO t VALUES (1)"), SqlError);
  transaction.Commit();
  EXPECT_EQ(Committed(), Rows{{"1"}});
}

TEST_F(Transactions, CannotGoOnAfterAnyOtherError) {
  {
    Transaction transaction(pool);
    transaction->Execute("INSERT INTO t VALUES (1)");
    EXPECT_THROW(transaction->Execute("INSERT INTO t VALUES ('text')"), SqlError);
    EXPECT_THROW(transaction->Execute("INSERT INTO t VALUES (2)"), SqlError);
    EXPECT_THROW(transaction.Commit(), SqlError);
  }
  EXPECT_EQ(Committed(), Rows{});
}

TEST_F(Transactions, ReportAConnectionThatWasLostBeforeTheCommit) {
  {
    Transaction transaction(pool);
    transaction->Execute("INSERT INTO t VALUES (1)");
    Kill(IdOf(*transaction));
    EXPECT_THROW(transaction.Commit(), SqlError);
  }
  EXPECT_EQ(pool.Acquire()->Query("SELECT v FROM t"), Rows{});
}

TEST_F(Transactions, DoNotNest) {
  const Transaction transaction(pool);
  EXPECT_THROW(transaction->Begin(), std::logic_error);
}

TEST_F(CleanConnections, NoStatementAffectsTheNextBorrower) {
  int64_t value = 0;
  for (const char* statement :
       {"START TRANSACTION", "begin", "XA START 'x'", "SET autocommit = 0",
        "/* select */ SET autocommit = 0", "SET SESSION TRANSACTION READ ONLY",
        "LOCK TABLES t READ", "CREATE TEMPORARY TABLE t (v INT)", "SET NAMES latin1",
        "USE information_schema", "SELECT 1 INTO @v", "SELECT @v := 1"}) {
    SCOPED_TRACE(statement);
    // Oracle's server refuses to prepare some of these, which must be harmless too.
    ErrorCodeOf([&] { pool.Acquire()->Execute(statement); });
    const SqlPool::Lease next = pool.Acquire();
    next->Execute("INSERT INTO t VALUES (?)", {++value});
    EXPECT_EQ(std::ssize(Committed()), value);
    EXPECT_EQ(next->Query("SELECT @v, CHAR_LENGTH('张')"), (Rows{{"", "1"}}));
  }
}

TEST_F(CleanConnections, LocksAreFreedWithoutWaitingForTheNextBorrower) {
  pool.Acquire()->Query("select Get_Lock('a lock', 0)");
  EXPECT_EQ(sql.Query("SELECT GET_LOCK('a lock', 20)"), Rows{{"1"}});
  {
    const SqlPool::Lease lease = pool.Acquire();
    lease->Begin();
    lease->Execute("INSERT INTO t VALUES (1)");
  }
  EXPECT_EQ(sql.Execute("INSERT INTO t VALUES (1)"), 1U);
}

TEST_F(CleanConnections, OrdinaryStatementsCostNoExtraRoundTrip) {
  SqlOptions no_pings = options;
  no_pings.ping_after = std::chrono::hours(1);
  SqlPool quiet(no_pings, 1);
  const auto bytes_sent = [&] {
    return std::stoi(quiet.Acquire()->Query("SHOW STATUS LIKE 'Bytes_received'")[0][1]);
  };
  const std::string id = IdOf(*quiet.Acquire());
  for (const char* statement :
       {"INSERT INTO t VALUES (1)", "\n  update t SET v = 2", "REPLACE t VALUES (2)",
        "(SELECT v FROM t)", "WITH a AS (SELECT 1) SELECT * FROM a", "DELETE FROM t"}) {
    quiet.Acquire()->Execute(statement);
    EXPECT_EQ(IdOf(*quiet.Acquire()), id) << statement;
  }
  const int first = bytes_sent(), second = bytes_sent();
  for (int i = 0; i < 10; ++i) quiet.Acquire();
  EXPECT_EQ(bytes_sent() - second, second - first) << "ten more leases sent something";
}

}  // namespace
}  // namespace web
