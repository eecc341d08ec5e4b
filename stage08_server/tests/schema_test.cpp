#include "server/accounts/support/schema.h"

#include <gtest/gtest.h>

#include "../../stage04_sqlpool/tests/database_fixture.h"

namespace web {
namespace {

using Schema = DatabaseTest;

TEST_F(Schema, PreparingTwiceKeepsTheData) {
  SqlPool pool(options, 1);
  PrepareTables(pool);
  sql.Execute("INSERT INTO accounts VALUES (1, 'a', 'a', 'hash', 'folder')");
  PrepareTables(pool);
  EXPECT_EQ(sql.Query("SELECT id FROM accounts").size(), 1u);
}

TEST_F(Schema, ANewerOneIsRefusedAndLeftAlone) {
  sql.Execute("CREATE TABLE schema_version (version INT)");
  sql.Execute("INSERT INTO schema_version VALUES (?)", {kSchemaVersion + 1});
  SqlPool pool(options, 1);
  EXPECT_THROW(PrepareTables(pool), std::runtime_error);
  EXPECT_EQ(sql.Query("SHOW TABLES").size(), 1u);
}

TEST_F(Schema, AnotherProgramsTableIsRefusedUntilItIsGone) {
  sql.Execute("CREATE TABLE accounts (id BIGINT PRIMARY KEY)");
  SqlPool pool(options, 1);
  EXPECT_THROW(PrepareTables(pool), SqlError);
  EXPECT_EQ(sql.Query("SHOW TABLES").size(), 1u);
  sql.Execute("DROP TABLE accounts");
  PrepareTables(pool);
  EXPECT_TRUE(sql.Query("SELECT name_key FROM accounts").empty());
}

}  // namespace
}  // namespace web
