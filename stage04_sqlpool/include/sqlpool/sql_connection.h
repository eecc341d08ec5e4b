// SqlConnection is one connection to MySQL or MariaDB. Values travel apart from the SQL,
// through prepared statements, so no value can ever be taken for SQL:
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
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace web {

struct SqlOptions {
  std::string host = "127.0.0.1";
  uint16_t port = 3306;
  std::string socket;  // If set, this Unix socket is used instead of host and port.
  std::string user = "root";
  std::string password;
  std::string database;
  std::chrono::seconds timeout{5};     // For connecting, and for each read and write.
  std::chrono::seconds ping_after{1};  // IsAlive() trusts an answer for this long.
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

// The constructor, Query() and Execute() throw SqlError.
class SqlConnection {
 public:
  explicit SqlConnection(const SqlOptions& options);

  // `values` fill the question marks. `sql` should be a constant, since each different
  // text stays prepared for as long as the connection lives.
  std::vector<SqlRow> Query(std::string_view sql,
                            const std::vector<SqlValue>& values = {});

  // The same for a statement with no result. Returns how many rows it changed.
  uint64_t Execute(std::string_view sql, const std::vector<SqlValue>& values = {});

  // Pings the server, unless it has just answered and has not hung up since.
  // False for good once an error has left the connection in doubt.
  bool IsAlive();

 private:
  using Statement = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;

  bool CanSkipPing() const;
  MYSQL_STMT* Prepare(std::string_view sql);
  MYSQL_STMT* Run(std::string_view sql, const std::vector<SqlValue>& values);
  std::vector<SqlRow> FetchRows(MYSQL_STMT* statement);
  [[noreturn]] void Fail(MYSQL_STMT* statement);

  std::unique_ptr<MYSQL, decltype(&mysql_close)> mysql_{nullptr, mysql_close};
  std::map<std::string, Statement, std::less<>> statements_;  // Closed before mysql_.
  bool in_doubt_ = false;
  std::chrono::seconds ping_after_;
  std::chrono::steady_clock::time_point trusted_until_{};
};

// Creates `options.database` on the server, unless it is there.
void CreateDatabaseIfMissing(const SqlOptions& options);

}  // namespace web
