// SqlConnection is one connection to MySQL or MariaDB. Values are sent separately from
// the SQL, through prepared statements, so the server never parses a value as SQL:
//
//     connection.Query("SELECT text FROM entries WHERE name = ?", {name});
//
// Every call blocks. One thread at a time may use it; usually a SqlPool owns it.
#pragma once

#include <mysql.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sqlpool/support/shutdown_on_stop.h"

namespace web {

struct SqlOptions {
  std::string host = "127.0.0.1";
  uint16_t port = 3306;
  std::string socket;  // If set, this Unix socket is used instead of host and port.
  std::string user = "root";
  std::string password;
  std::string database;
  std::chrono::seconds timeout{5};     // For connecting, and for each read and write.
  std::chrono::seconds ping_after{1};  // IsAlive() pings after this much idle time.
  // Over TCP, TLS is used if the server offers it. If this names a PEM file, TLS is
  // required, and the server's certificate must be for `host` and signed by a CA in it.
  std::string tls_ca{};
  std::stop_token stop{};  // A stop request makes every call fail at once.
};

class SqlError : public std::runtime_error {
 public:
  // The codes that callers act on. The server's manual lists the rest.
  static constexpr unsigned kUnknownDatabase = 1049;
  static constexpr unsigned kDuplicateKey = 1062;

  SqlError(unsigned code, const std::string& message)
      : std::runtime_error(message), code_(code) {}
  unsigned code() const { return code_; }

 private:
  unsigned code_;
};

using SqlValue = std::variant<std::string_view, int64_t>;
using SqlRow = std::vector<std::string>;  // Numbers come as text, and NULL as "".

// The constructor, and each method that sends SQL, throws SqlError.
class SqlConnection {
 public:
  explicit SqlConnection(const SqlOptions& options);

  // `values` fill the question marks. `sql` should be a constant, since each different
  // text stays prepared for as long as the connection lives.
  std::vector<SqlRow> Query(std::string_view sql,
                            const std::vector<SqlValue>& values = {});

  // The same for a statement with no result. Returns how many rows it changed.
  uint64_t Execute(std::string_view sql, const std::vector<SqlValue>& values = {});

  // Prefer the class Transaction, which calls these and cannot forget Rollback().
  void Begin();
  void Commit();
  void Rollback() noexcept;  // Does nothing if no transaction is open.

  // Pings the server, unless it has just answered and has not disconnected since.
  // Always false after a statement has failed, except with a duplicate key.
  bool IsAlive();

  // False if the session may hold a transaction, a lock, a setting or other state that
  // would affect the next user of this connection. Sends nothing to the server.
  bool IsClean() const { return !failed_ && !in_transaction_ && !session_changed_; }

 private:
  using Statement = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;

  bool CanSkipPing() const;
  MYSQL_STMT* Prepare(std::string_view sql);
  MYSQL_STMT* Run(std::string_view sql, const std::vector<SqlValue>& values);
  void RunUnprepared(const char* sql);
  void RefuseFailedTransaction() const;
  [[noreturn]] void Fail(MYSQL_STMT* statement);

  std::unique_ptr<MYSQL, decltype(&mysql_close)> mysql_;
  std::unique_ptr<ShutdownOnStop> shutdown_on_stop_;
  std::map<std::string, Statement, std::less<>> statements_;  // Closed before mysql_.
  bool failed_ = false;  // An error has left the session in an unknown state.
  bool in_transaction_ = false;
  bool session_changed_ = false;
  std::chrono::seconds ping_after_;
  std::chrono::steady_clock::time_point skip_ping_until_{};
};

// Creates `options.database` on the server, unless it is there.
void CreateDatabaseIfMissing(const SqlOptions& options);

}  // namespace web
