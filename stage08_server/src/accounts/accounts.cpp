#include "server/accounts/accounts.h"

#include <ctime>

#include "log/logger.h"
#include "server/accounts/secrets.h"
#include "server/accounts/support/names.h"
#include "sqlpool/transaction.h"

namespace web {

namespace {

constexpr size_t kShortestPassword = 8;
constexpr size_t kLongestPassword = 256;

int64_t UnixTime() { return time(nullptr); }

}  // namespace

Accounts::Accounts(SqlPool& pool)
    : pool_(pool), keys_(pool), decoy_hash_(HashPassword(RandomToken())) {}

// The lease lasts for one statement, so no connection is ever held during a hash.
std::vector<SqlRow> Accounts::Run(std::string_view sql,
                                  const std::vector<SqlValue>& values) {
  return pool_.Acquire()->Query(sql, values);
}

// Task 3 [Registering]: check the name and the password, store the account, log it in.
std::string Accounts::Register(const std::string& typed_name,
                               const std::string& password) {
  const std::optional<UserName> name = UserName::Parse(typed_name);
  if (!name) throw AccountError(AccountError::kBadName);
  const size_t length = CountCharacters(password);
  if (length < kShortestPassword || length > kLongestPassword) {
    throw AccountError(AccountError::kBadPassword);
  }
  const std::string key = keys_.KeyOf(typed_name);
  const std::string hash = HashPassword(NormalizeNfc(password));

  Transaction transaction(pool_);  // If the login cannot be stored, the name stays free.
  try {
    // The UNIQUE key decides who gets a name. After a SELECT, two could both win.
    transaction->Execute(
        "INSERT INTO accounts (name, name_key, password_hash, folder) "
        "VALUES (?, ?, ?, ?)",
        {name->shown, key, hash, RandomToken()});
  } catch (const SqlError& error) {
    if (error.code() != SqlError::kDuplicateKey) throw;
    throw AccountError(AccountError::kNameTaken);
  }
  std::string token = StartLogin(*transaction, key);
  transaction.Commit();
  LOG_INFO("registered {}", name->shown);
  return token;
}

// Task 4 [LoggingIn]: check the password, and do not reveal whether the name exists.
std::string Accounts::LogIn(const std::string& typed_name, const std::string& password,
                            const std::string& client) {
  const std::string key = keys_.KeyOf(typed_name);
  const std::string guesser = HashToken(client + " " + key);  // Short, for any name.
  const auto now = std::chrono::steady_clock::now;
  if (throttle_.IsBlocked(guesser, now())) {
    throw AccountError(AccountError::kTooManyMisses);
  }

  const std::vector<SqlRow> rows =
      Run("SELECT password_hash FROM accounts WHERE name_key = ?", {key});
  // An unknown name is hashed too, or a quick refusal would show which names exist.
  const std::string& hash = rows.empty() ? decoy_hash_ : rows[0][0];
  const bool is_right = PasswordMatches(NormalizeNfc(password), hash);

  // Ask again: guesses that were hashed at the same time all passed the first check.
  const bool is_blocked = is_right ? throttle_.IsBlocked(guesser, now())
                                   : !throttle_.RecordMiss(guesser, now());
  if (is_blocked) throw AccountError(AccountError::kTooManyMisses);
  if (!is_right) throw AccountError(AccountError::kWrongLogin);
  return StartLogin(*pool_.Acquire(), key);
}

std::string Accounts::StartLogin(SqlConnection& sql, const std::string& name_key) {
  const std::string account_id =
      sql.Query("SELECT id FROM accounts WHERE name_key = ?", {name_key}).at(0).at(0);
  std::string token = RandomToken();
  sql.Execute("INSERT INTO logins (token_hash, account_id, expires_at) VALUES (?, ?, ?)",
              {HashToken(token), account_id, UnixTime() + kLoginLifetime.count()});
  return token;
}

std::optional<User> Accounts::FindUser(const std::string& token) {
  const std::vector<SqlRow> rows =
      Run("SELECT name, folder, token_hash FROM logins JOIN accounts ON id = account_id "
          "WHERE token_hash = ? AND expires_at > ?",
          {HashToken(token), UnixTime()});
  if (rows.empty()) return std::nullopt;
  return User{rows[0][0], rows[0][1], rows[0][2]};
}

void Accounts::LogOut(const std::string& token) {
  const std::string login_id = HashToken(token);
  Run("DELETE FROM logins WHERE token_hash = ?", {login_id});
  for (const Listener& listener : listeners_) listener(login_id);
}

}  // namespace web
