#include "server/accounts/schema.h"

#include <fmt/core.h>

namespace web {

namespace {

// name_key is bytes to the database, so that its collations have no say in what is equal.
constexpr std::string_view kTables[] = {
    R"(CREATE TABLE IF NOT EXISTS accounts (
         id            BIGINT AUTO_INCREMENT PRIMARY KEY,
         name          VARCHAR(512) CHARACTER SET utf8mb4 NOT NULL,
         name_key      VARBINARY(2048) NOT NULL UNIQUE,
         password_hash VARCHAR(128) CHARACTER SET ascii NOT NULL,
         folder        CHAR(32) CHARACTER SET ascii NOT NULL
       ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC)",
    R"(CREATE TABLE IF NOT EXISTS logins (
         token_hash VARBINARY(64) PRIMARY KEY,
         account_id BIGINT NOT NULL,
         expires_at BIGINT NOT NULL,
         INDEX (expires_at),
         FOREIGN KEY (account_id) REFERENCES accounts (id) ON DELETE CASCADE
       ) ENGINE = InnoDB)",
    "CREATE TABLE IF NOT EXISTS schema_version (version INT PRIMARY KEY) ENGINE = InnoDB",
};

// 0 for a database that has not been set up.
int64_t StoredVersion(SqlConnection& sql) {
  if (sql.Query("SHOW TABLES LIKE 'schema\\_version'").empty()) return 0;
  const SqlRow row = sql.Query("SELECT COALESCE(MAX(version), 0) FROM schema_version")[0];
  return std::stoll(row[0]);
}

}  // namespace

void PrepareTables(SqlPool& pool) {
  const SqlPool::Lease sql = pool.Acquire();
  const int64_t stored = StoredVersion(*sql);
  if (stored == kSchemaVersion) return;
  if (stored > kSchemaVersion) {
    throw std::runtime_error(
        fmt::format("the database has schema version {}, newer than this server's {}; "
                    "upgrade the server",
                    stored, kSchemaVersion));
  }
  // Each step can be repeated and the version comes last, so a start that is cut short,
  // or two at once, does no harm.
  for (const std::string_view table : kTables) sql->Execute(table);
  // Fails now, and not at the first login, if another program has tables of these names.
  sql->Query("SELECT name_key, folder, token_hash FROM accounts, logins LIMIT 0");
  sql->Execute("INSERT IGNORE INTO schema_version VALUES (?)", {kSchemaVersion});
}

}  // namespace web
