#include "sqlpool/sql_connection.h"

#include <poll.h>

#include <optional>
#include <type_traits>

namespace web {

namespace {

// The library must be set up once in the process, and once in each thread that calls it.
void SetUpLibrary() {
  static const int process_error = mysql_library_init(0, nullptr, nullptr);
  if (process_error != 0) throw SqlError(0, "cannot set up the MySQL client library");

  struct ThisThread {
    ThisThread() { mysql_thread_init(); }
    ~ThisThread() { mysql_thread_end(); }
  };
  thread_local const ThisThread this_thread;
}

// Task 1 [SqlValues]: describe one value to the library, without copying it.
MYSQL_BIND Describe(const SqlValue& value) {
  // The library only reads a parameter, although `buffer` is not const.
  MYSQL_BIND bind{};
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    bind.buffer_type = MYSQL_TYPE_STRING;
    bind.buffer = const_cast<char*>(text->empty() ? "" : text->data());
    bind.buffer_length = text->size();
  } else {
    bind.buffer_type = MYSQL_TYPE_LONGLONG;
    bind.buffer = const_cast<int64_t*>(&std::get<int64_t>(value));
  }
  return bind;
}

void SetOptions(MYSQL* mysql, const SqlOptions& options) {
  const auto seconds = static_cast<unsigned>(options.timeout.count());
  mysql_options(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
  mysql_options(mysql, MYSQL_OPT_READ_TIMEOUT, &seconds);
  mysql_options(mysql, MYSQL_OPT_WRITE_TIMEOUT, &seconds);
  // Left alone, the library takes "localhost" to mean a socket, and ignores the port.
  const bool by_socket = !options.socket.empty();
  const unsigned protocol = by_socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  mysql_options(mysql, MYSQL_OPT_PROTOCOL, &protocol);
#ifdef MARIADB_PACKAGE_VERSION_ID
  // From 3.4 on, this library wants a certificate, which a local server need not have.
  const my_bool verify = false;
  if (by_socket) mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
#endif
}

// Where the library puts one value of the row that it has fetched.
struct Column {
  char text[256];  // Enough for most values; a longer one is fetched again.
  unsigned long size;
  std::remove_pointer_t<decltype(MYSQL_BIND::is_null)> is_null;  // bool, or char.
};

MYSQL_BIND DescribeColumn(Column& column) {
  MYSQL_BIND bind{};
  bind.buffer_type = MYSQL_TYPE_STRING;
  bind.buffer = column.text;
  bind.buffer_length = sizeof column.text;
  bind.length = &column.size;
  bind.is_null = &column.is_null;
  return bind;
}

// The value in column number `index`, or nothing if the library fails.
std::optional<std::string> ValueOf(MYSQL_STMT* statement, unsigned index,
                                   Column& column) {
  if (column.is_null) return "";
  if (column.size <= sizeof column.text) return std::string(column.text, column.size);

  std::string whole(column.size, '\0');
  MYSQL_BIND bind = DescribeColumn(column);
  bind.buffer = whole.data();
  bind.buffer_length = whole.size();
  if (mysql_stmt_fetch_column(statement, &bind, index, 0) != 0) return std::nullopt;
  return whole;
}

}  // namespace

SqlConnection::SqlConnection(const SqlOptions& options)
    : ping_after_(options.ping_after) {
  SetUpLibrary();
  mysql_.reset(mysql_init(nullptr));
  MYSQL* const mysql = mysql_.get();
  if (mysql == nullptr) throw std::bad_alloc();
  SetOptions(mysql, options);

  const bool by_socket = !options.socket.empty();
  // Without the first setting Chinese and emoji may be garbled. Without the second, a
  // value that is too long for its column is cut with no error.
  const char* const settings =
      "SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES', autocommit = 1";
  if (!mysql_real_connect(mysql, by_socket ? "localhost" : options.host.c_str(),
                          options.user.c_str(), options.password.c_str(),
                          options.database.c_str(), options.port,
                          by_socket ? options.socket.c_str() : nullptr, 0) ||
      mysql_query(mysql, settings) != 0) {
    throw SqlError(mysql_errno(mysql), mysql_error(mysql));
  }
}

std::vector<SqlRow> SqlConnection::Query(std::string_view sql,
                                         const std::vector<SqlValue>& values) {
  return FetchRows(Run(sql, values));
}

uint64_t SqlConnection::Execute(std::string_view sql,
                                const std::vector<SqlValue>& values) {
  MYSQL_STMT* const statement = Run(sql, values);
  const uint64_t changed = mysql_stmt_affected_rows(statement);
  FetchRows(statement);  // Rows left unread would block the next statement.
  return changed;
}

bool SqlConnection::IsAlive() {
  SetUpLibrary();
  return !in_doubt_ && (CanSkipPing() || mysql_ping(mysql_.get()) == 0);
}

// The fast path: a ping costs as much as a small query. A server that hangs up makes our
// socket readable, and poll() sees that with no round trip. A cut cable shows no sign.
bool SqlConnection::CanSkipPing() const {
  pollfd watched{.fd = mysql_->net.fd, .events = POLLIN, .revents = 0};
  return std::chrono::steady_clock::now() < trusted_until_ && poll(&watched, 1, 0) == 0;
}

MYSQL_STMT* SqlConnection::Prepare(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  Statement statement(mysql_stmt_init(mysql_.get()), mysql_stmt_close);
  if (!statement) throw SqlError(mysql_errno(mysql_.get()), mysql_error(mysql_.get()));
  if (mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) != 0) {
    Fail(statement.get());
  }
  return statements_.emplace(sql, std::move(statement)).first->second.get();
}

MYSQL_STMT* SqlConnection::Run(std::string_view sql,
                               const std::vector<SqlValue>& values) {
  SetUpLibrary();
  MYSQL_STMT* const statement = Prepare(sql);
  if (values.size() != mysql_stmt_param_count(statement)) {
    throw std::invalid_argument("give one value for each ? in: " + std::string(sql));
  }
  std::vector<MYSQL_BIND> binds;
  binds.reserve(values.size());
  for (const SqlValue& value : values) binds.push_back(Describe(value));

  if (!binds.empty() && mysql_stmt_bind_param(statement, binds.data())) Fail(statement);
  if (mysql_stmt_execute(statement) != 0) Fail(statement);
  trusted_until_ = std::chrono::steady_clock::now() + ping_after_;
  return statement;
}

std::vector<SqlRow> SqlConnection::FetchRows(MYSQL_STMT* statement) {
  const unsigned count = mysql_stmt_field_count(statement);
  if (count == 0) return {};

  std::vector<Column> columns(count);
  std::vector<MYSQL_BIND> binds;
  for (Column& column : columns) binds.push_back(DescribeColumn(column));
  if (mysql_stmt_bind_result(statement, binds.data())) Fail(statement);

  std::vector<SqlRow> rows;
  while (true) {
    const int status = mysql_stmt_fetch(statement);
    if (status == MYSQL_NO_DATA) return rows;
    if (status != 0 && status != MYSQL_DATA_TRUNCATED) Fail(statement);
    SqlRow& row = rows.emplace_back(count);
    for (unsigned i = 0; i < count; ++i) {
      std::optional<std::string> value = ValueOf(statement, i, columns[i]);
      if (!value) Fail(statement);
      row[i] = std::move(*value);
    }
  }
}

void SqlConnection::Fail(MYSQL_STMT* statement) {
  // Which code a lost connection gives depends on the library and the server. So trust
  // the connection only after the one error that we expect.
  const unsigned code = mysql_stmt_errno(statement);
  if (code != SqlError::kDuplicateKey) in_doubt_ = true;
  throw SqlError(code, mysql_stmt_error(statement));
}

void CreateDatabaseIfMissing(const SqlOptions& options) {
  try {
    const SqlConnection works(options);
    return;
  } catch (const SqlError& error) {
    if (error.code() != SqlError::kUnknownDatabase) throw;
  }
  // A name cannot be a parameter. Between backticks, only a backtick is special.
  std::string name;
  for (const char c : options.database) name.append(c == '`' ? 2 : 1, c);
  SqlOptions server = options;
  server.database.clear();
  SqlConnection(server).Execute("CREATE DATABASE IF NOT EXISTS `" + name +
                                "` CHARACTER SET utf8mb4");
}

}  // namespace web
