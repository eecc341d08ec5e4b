#include "server/accounts/accounts.h"

#include "http/http_error.h"
#include "log/logger.h"
#include "server/accounts/secrets.h"
#include "server/accounts/support/names.h"

namespace web {

namespace {

constexpr size_t kShortestPassword = 8;
constexpr size_t kLongestPassword = 256;

int64_t UnixTime() { return time(nullptr); }

HttpError TooManyMisses() { return {429, "Too many wrong tries. Wait a minute."}; }

}  // namespace

Accounts::Accounts(SqlPool& pool)
    : pool_(pool), decoy_hash_(HashPassword(RandomToken())) {}

// The lease lasts for one statement, so no connection is ever held during a hash.
std::vector<SqlRow> Accounts::Run(std::string_view sql,
                                  const std::vector<SqlValue>& values) {
  try {
    return pool_.Acquire()->Query(sql, values);
  } catch (const SqlError& error) {
    if (error.code() == SqlError::kDuplicateKey) {
      throw HttpError(409, "That name is taken.");
    }
    LOG_ERROR("database: {}", error.what());
    throw HttpError(503, "The database is not answering. Try again in a moment.");
  }
}

// Task 3 [Registering]: check the name and the password, store the account, log it in.
std::string Accounts::Register(const std::string& typed_name,
                               const std::string& password) {
  const std::optional<UserName> name = UserName::Parse(typed_name);
  if (!name) throw HttpError(422, "A name needs 1 to 32 printable characters.");
  if (password.size() < kShortestPassword || password.size() > kLongestPassword) {
    throw HttpError(422, "A password needs 8 to 256 bytes.");
  }
  // The UNIQUE key decides who gets a name. Looking first would let two racers both win.
  Run("INSERT INTO accounts (name, name_key, password_hash, folder) VALUES (?, ?, ?, ?)",
      {name->shown, name->key, HashPassword(NormalizeNfc(password)), RandomToken()});
  LOG_INFO("registered {}", name->shown);
  return StartLogin(name->key);
}

// Task 4 [LoggingIn]: check the password, and give away nothing about the name.
std::string Accounts::LogIn(const std::string& typed_name, const std::string& password,
                            const std::string& client) {
  const std::string key = UserName::Parse(typed_name).value_or(UserName{}).key;
  const std::string guesser = HashToken(client + " " + key);  // Short, whatever the name.
  const auto now = std::chrono::steady_clock::now;
  if (throttle_.IsBlocked(guesser, now())) throw TooManyMisses();

  const std::vector<SqlRow> rows =
      Run("SELECT password_hash FROM accounts WHERE name_key = ?", {key});
  // An unknown name is hashed too, or a quick refusal would show which names exist.
  const std::string& hash = rows.empty() ? decoy_hash_ : rows[0][0];
  const bool is_right = PasswordMatches(NormalizeNfc(password), hash);

  // Ask again: guesses that were hashed side by side all passed the first check.
  if (is_right && throttle_.IsBlocked(guesser, now())) throw TooManyMisses();
  if (!is_right && !throttle_.RecordMiss(guesser, now())) throw TooManyMisses();
  if (!is_right) throw HttpError(403, "The name or the password is wrong.");
  return StartLogin(key);
}

std::string Accounts::StartLogin(const std::string& name_key) {
  const int64_t hour = UnixTime() / 3600;
  if (swept_hour_.exchange(hour) != hour) {
    Run("DELETE FROM logins WHERE expires_at <= ? LIMIT 100000", {UnixTime()});
  }
  std::string token = RandomToken();
  Run("INSERT INTO logins (token_hash, account_id, expires_at) "
      "SELECT ?, id, ? FROM accounts WHERE name_key = ?",
      {HashToken(token), UnixTime() + kLoginLifetime.count(), name_key});
  return token;
}

std::optional<User> Accounts::FindUser(const std::string& token) {
  const std::vector<SqlRow> rows =
      Run("SELECT name, folder FROM logins JOIN accounts ON id = account_id "
          "WHERE token_hash = ? AND expires_at > ?",
          {HashToken(token), UnixTime()});
  if (rows.empty()) return std::nullopt;
  return User{rows[0][0], rows[0][1]};
}

void Accounts::LogOut(const std::string& token) {
  Run("DELETE FROM logins WHERE token_hash = ?", {HashToken(token)});
}

}  // namespace web
