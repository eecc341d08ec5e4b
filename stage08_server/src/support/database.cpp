#include "server/support/database.h"

#include <fmt/format.h>

#include "server/accounts/support/account_pages.h"
#include "server/accounts/support/schema.h"

namespace web {

namespace {

const char* FixFor(const SqlError& error) {
  constexpr unsigned kTlsFailed = 2026;
  constexpr unsigned kTlsRequired = 3159;
  constexpr unsigned kFirstClientError = 2000;  // A lower code means that it answered.
  if (error.code() == kTlsFailed) {
    return "check --db-tls-ca, and that the certificate names --db-host";
  }
  if (error.code() == kTlsRequired) return "the database requires TLS; enable TLS on it";
  return error.code() < kFirstClientError
             ? "check --db-user, --db-name and WEBSERVER_DB_PASSWORD"
             : "start it, or check --db-host, --db-port and --db-socket";
}

std::unique_ptr<SqlPool> Connect(const SqlOptions& options, size_t connections) try {
  CreateDatabaseIfMissing(options);
  auto pool = std::make_unique<SqlPool>(options, connections);
  PrepareTables(*pool);
  return pool;
} catch (const SqlError& error) {
  const std::string where = options.socket.empty()
                                ? fmt::format("{}:{}", options.host, options.port)
                                : options.socket;
  throw std::runtime_error(fmt::format("cannot use the database at {}: {}; {}", where,
                                       error.what(), FixFor(error)));
}

}  // namespace

Database::Database(const Config& config) {
  if (config.no_db) return;
  if (config.private_db) private_database_.emplace(config.data_dir / "database");
  sql_ = Connect(private_database_ ? private_database_->options() : config.db,
                 config.db_pool);
  accounts_.emplace(*sql_);
}

SqlPool& Database::sql() {
  RequireDatabase();
  return *sql_;
}

Accounts& Database::accounts() {
  RequireDatabase();
  return *accounts_;
}

void Database::Close() {
  if (sql_) sql_->Close();
}

void Database::RequireDatabase() const {
  if (!sql_) throw std::runtime_error("this program needs a database; leave out --no-db");
}

Response ReportDatabaseFailure(const Request& request, const Handler& next) try {
  return next(request);
} catch (const SqlError& error) {
  throw DatabaseFailure(error);
}

}  // namespace web
