// Accounts registers users and logs them in and out. A *login* is a random token that the
// browser keeps. The database holds only hashes of tokens and of passwords, so nobody can
// log in with a copy of the database.
//
// It knows nothing of HTTP. Its methods block, so a pool's threads call them and never a
// loop. They throw SqlError if the database fails.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/accounts/login_throttle.h"
#include "server/accounts/support/expired_logins.h"
#include "server/accounts/support/name_keys.h"
#include "sqlpool/sql_pool.h"

namespace web {

struct User {
  std::string name;
  // The name of the user's upload folder. It is random, and not the account's id, because
  // a new database would give an old id, and so the old files, to another user.
  std::string folder;
  std::string login_id{};  // Tells this login from the user's other logins.
};

struct AccountError : std::exception {
  enum Reason { kBadName, kBadPassword, kNameTaken, kWrongLogin, kTooManyMisses };
  explicit AccountError(Reason why) : reason(why) {}
  Reason reason;
};

class Accounts {
 public:
  static constexpr std::chrono::seconds kLoginLifetime = std::chrono::days(7);

  // `pool` must outlive this object. Call PrepareTables() first.
  explicit Accounts(SqlPool& pool);

  // Each returns the token of a new login, or throws AccountError.
  // `client` is the address that wrong passwords are counted against.
  std::string Register(const std::string& typed_name, const std::string& password);
  std::string LogIn(const std::string& typed_name, const std::string& password,
                    const std::string& client);

  // Returns the user of `token`, unless that login has expired or ended.
  std::optional<User> FindUser(const std::string& token);
  void LogOut(const std::string& token);
  void DeleteSomeExpiredLogins() { expired_.DeleteSome(); }

  // LogOut() calls each listener with the login_id. Add them before the server starts.
  using Listener = std::function<void(const std::string& login_id)>;
  void OnLogOut(Listener listener) { listeners_.push_back(std::move(listener)); }

 private:
  std::vector<SqlRow> Run(std::string_view sql, const std::vector<SqlValue>& values);
  static std::string StartLogin(SqlConnection& sql, const std::string& name_key);

  SqlPool& pool_;
  const NameKeys keys_;
  const std::string decoy_hash_;  // The hash of a password that nobody knows.
  LoginThrottle throttle_;
  ExpiredLogins expired_{pool_};
  std::vector<Listener> listeners_;
};

}  // namespace web
