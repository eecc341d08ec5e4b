// Database is what the flags choose: a private database, another one, or none. It holds
// the connections and the accounts. Any thread may call its methods.
#pragma once

#include <memory>
#include <optional>

#include "http/middleware.h"
#include "server/accounts/accounts.h"
#include "server/config.h"
#include "sqlpool/private_database.h"
#include "sqlpool/sql_pool.h"

namespace web {

class Database {
 public:
  // Connects, and makes the database and the accounts' tables if they are missing.
  // Throws an exception that gives the cause and the fix.
  explicit Database(const Config& config);

  // Both throw std::runtime_error if the server runs with --no-db.
  SqlPool& sql();
  Accounts& accounts();

  // Makes every query fail from now on, including those that are waiting for an answer.
  void Close();

 private:
  void RequireDatabase() const;

  std::optional<PrivateDatabase> private_database_;
  std::unique_ptr<SqlPool> sql_;
  std::optional<Accounts> accounts_;
};

// A Wrapper that logs an SqlError from the handler, and answers 503.
Response ReportDatabaseFailure(const Request& request, const Handler& next);

}  // namespace web
