#include "server/accounts/support/schema.h"

#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "sqlpool/migrate.h"

namespace web {

namespace {

// name_key is binary, so that no collation of the database decides which names are equal.
constexpr std::string_view kCreateAccounts = R"(
    CREATE TABLE IF NOT EXISTS accounts (
      id            BIGINT AUTO_INCREMENT PRIMARY KEY,
      name          VARCHAR(512) CHARACTER SET utf8mb4 NOT NULL,
      name_key      VARBINARY(2048) NOT NULL UNIQUE,
      password_hash VARCHAR(128) CHARACTER SET ascii NOT NULL,
      folder        CHAR(32) CHARACTER SET ascii NOT NULL
    ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC)";

constexpr std::string_view kCreateLogins = R"(
    CREATE TABLE IF NOT EXISTS logins (
      token_hash VARBINARY(64) PRIMARY KEY,
      account_id BIGINT NOT NULL,
      expires_at BIGINT NOT NULL,
      INDEX (expires_at),
      FOREIGN KEY (account_id) REFERENCES accounts (id) ON DELETE CASCADE
    ) ENGINE = InnoDB)";

bool HasTable(SqlConnection& sql, std::string_view name) {
  return !sql.Query(
                 "SELECT 1 FROM information_schema.tables "
                 "WHERE table_schema = DATABASE() AND table_name = ?",
                 {name})
              .empty();
}

// Throws if the tables belong to another program, or to a newer version of this one.
void CheckExistingTables(SqlConnection& sql) {
  if (HasTable(sql, "schema_version")) {
    const SqlRow row =
        sql.Query("SELECT COALESCE(MAX(version), 0) FROM schema_version")[0];
    if (std::stoll(row[0]) > kSchemaVersion) {
      throw std::runtime_error(
          fmt::format("the database has schema version {}, newer than "
                      "this server's {}; upgrade the server",
                      row[0], kSchemaVersion));
    }
  }
  if (HasTable(sql, "accounts")) {
    sql.Query("SELECT name_key, folder FROM accounts LIMIT 0");
  }
  if (HasTable(sql, "logins")) sql.Query("SELECT token_hash FROM logins LIMIT 0");
}

}  // namespace

void PrepareTables(SqlPool& pool) {
  CheckExistingTables(*pool.Acquire());
  // IF NOT EXISTS is needed because release 1.0.0 made these tables without Migrate().
  Migrate(pool, "accounts",
          {kCreateAccounts, kCreateLogins,
           "CREATE TABLE IF NOT EXISTS schema_version (version INT PRIMARY KEY)",
           "INSERT IGNORE INTO schema_version VALUES (1)"});
}

}  // namespace web
