#include "sqlpool/sql_connection.h"

#include <poll.h>

#include <optional>

#include "sqlpool/support/connect.h"
#include "sqlpool/support/fetch_rows.h"
#include "sqlpool/support/sql_text.h"

namespace web {

namespace {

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

}  // namespace

SqlConnection::SqlConnection(const SqlOptions& options)
    : mysql_(ConnectToDatabase(options)),
      shutdown_on_stop_(std::make_unique<ShutdownOnStop>(mysql_->net.fd, options.stop)),
      ping_after_(options.ping_after) {
  // Without the first setting Chinese and emoji may be garbled. Without the second, a
  // value that is too long for its column is cut with no error.
  RunUnprepared("SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES', autocommit = 1");
}

std::vector<SqlRow> SqlConnection::Query(std::string_view sql,
                                         const std::vector<SqlValue>& values) {
  MYSQL_STMT* const statement = Run(sql, values);
  std::optional<std::vector<SqlRow>> rows = FetchRows(statement);
  if (!rows) Fail(statement);
  return std::move(*rows);
}

uint64_t SqlConnection::Execute(std::string_view sql,
                                const std::vector<SqlValue>& values) {
  MYSQL_STMT* const statement = Run(sql, values);
  const uint64_t changed = mysql_stmt_affected_rows(statement);
  if (!FetchRows(statement)) Fail(statement);  // Unread rows block the next statement.
  return changed;
}

void SqlConnection::Begin() {
  // The server would commit the open transaction, with no warning.
  if (in_transaction_) throw std::logic_error("a transaction is already open");
  RunUnprepared("START TRANSACTION");
  in_transaction_ = true;
}

void SqlConnection::Commit() {
  RefuseFailedTransaction();
  RunUnprepared("COMMIT AND NO CHAIN");
  in_transaction_ = false;
}

void SqlConnection::Rollback() noexcept {
  // If this fails the pool closes the connection, and then the server rolls back.
  if (in_transaction_ && mysql_query(mysql_.get(), "ROLLBACK AND NO CHAIN") != 0) {
    failed_ = true;
  }
  in_transaction_ = false;
}

bool SqlConnection::IsAlive() {
  SetUpClientLibrary();
  return !failed_ && (CanSkipPing() || mysql_ping(mysql_.get()) == 0);
}

// A ping costs as much as a small query. A server that disconnects makes our socket
// readable, and poll() sees that with no round trip. It cannot see a broken network.
bool SqlConnection::CanSkipPing() const {
  pollfd watched{.fd = mysql_->net.fd, .events = POLLIN, .revents = 0};
  return std::chrono::steady_clock::now() < skip_ping_until_ && poll(&watched, 1, 0) == 0;
}

MYSQL_STMT* SqlConnection::Prepare(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  if (MayChangeSession(sql)) session_changed_ = true;
  Statement statement(mysql_stmt_init(mysql_.get()), mysql_stmt_close);
  if (!statement) throw SqlError(mysql_errno(mysql_.get()), mysql_error(mysql_.get()));
  if (mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) != 0) {
    Fail(statement.get());
  }
  return statements_.emplace(sql, std::move(statement)).first->second.get();
}

MYSQL_STMT* SqlConnection::Run(std::string_view sql,
                               const std::vector<SqlValue>& values) {
  SetUpClientLibrary();
  RefuseFailedTransaction();
  MYSQL_STMT* const statement = Prepare(sql);
  if (values.size() != mysql_stmt_param_count(statement)) {
    throw std::invalid_argument("give one value for each ? in: " + std::string(sql));
  }
  std::vector<MYSQL_BIND> binds;
  binds.reserve(values.size());
  for (const SqlValue& value : values) binds.push_back(Describe(value));

  if (!binds.empty() && mysql_stmt_bind_param(statement, binds.data())) Fail(statement);
  if (mysql_stmt_execute(statement) != 0) Fail(statement);
  skip_ping_until_ = std::chrono::steady_clock::now() + ping_after_;
  return statement;
}

void SqlConnection::RunUnprepared(const char* sql) {
  SetUpClientLibrary();
  if (mysql_query(mysql_.get(), sql) == 0) return;
  failed_ = true;
  throw SqlError(mysql_errno(mysql_.get()), mysql_error(mysql_.get()));
}

// After an error such as a deadlock, the server has already rolled the transaction back.
// Later statements would commit one by one, without the earlier ones.
void SqlConnection::RefuseFailedTransaction() const {
  if (in_transaction_ && failed_) {
    throw SqlError(0, "an earlier statement failed, so this transaction cannot go on");
  }
}

void SqlConnection::Fail(MYSQL_STMT* statement) {
  // The code for a lost connection depends on the library and the server. So we keep
  // using the connection only after the one error that we expect.
  const unsigned code = mysql_stmt_errno(statement);
  if (code != SqlError::kDuplicateKey) failed_ = true;
  throw SqlError(code, mysql_stmt_error(statement));
}

}  // namespace web
