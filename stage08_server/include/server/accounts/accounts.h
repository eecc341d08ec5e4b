// Accounts registers users and logs them in and out. A *login* is a random token that the
// browser keeps. The database has only its hash, as it has only a password's, so a copy
// of the database lets nobody in.
//
// The WebServer owns it. Every method blocks, so a pool's threads call them and never a
// loop. They refuse by throwing HttpError, with 503 while the database is down.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>

#include "server/accounts/login_throttle.h"
#include "sqlpool/sql_pool.h"

namespace web {

struct User {
  std::string name;
  // Of the user's uploads. It is random, so that a user of a new database cannot inherit
  // the files of an old one's user with the same id.
  std::string folder;
};

class Accounts {
 public:
  static constexpr std::chrono::seconds kLoginLifetime = std::chrono::days(7);

  // `pool` must outlive this, and the tables must be there: see PrepareTables().
  explicit Accounts(SqlPool& pool);

  // Each returns the token of a new login. Register() refuses with 409 or 422, and
  // LogIn() with 403 or 429. `client` is the address that misses are counted against.
  std::string Register(const std::string& typed_name, const std::string& password);
  std::string LogIn(const std::string& typed_name, const std::string& password,
                    const std::string& client);

  // Whose login `token` is, unless it has expired or ended.
  std::optional<User> FindUser(const std::string& token);
  void LogOut(const std::string& token);

 private:
  std::vector<SqlRow> Run(std::string_view sql, const std::vector<SqlValue>& values);
  std::string StartLogin(const std::string& name_key);

  SqlPool& pool_;
  const std::string decoy_hash_;  // Of a password that nobody knows.
  LoginThrottle throttle_;
  std::atomic<int64_t> swept_hour_ = 0;  // When expired logins were last deleted.
};

}  // namespace web
