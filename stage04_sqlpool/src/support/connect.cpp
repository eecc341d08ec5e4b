#include "sqlpool/support/connect.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "log/guarded_by.h"
#include "sqlpool/support/sql_text.h"

namespace web {

namespace {

// Every setting is explicit, because each library and version has different defaults.
void SetTlsOptions(MYSQL* mysql, const SqlOptions& options) {
  const bool use_tls = options.socket.empty();
  const bool verify = use_tls && !options.tls_ca.empty();
  if (verify) mysql_options(mysql, MYSQL_OPT_SSL_CA, options.tls_ca.c_str());
#ifdef MARIADB_PACKAGE_VERSION_ID
  // Despite its name, the first option allows a server with no TLS unless we verify.
  const my_bool tls_flag = use_tls ? 1 : 0;
  const my_bool verify_flag = verify ? 1 : 0;
  mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &tls_flag);
  mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify_flag);
#else
  unsigned mode = use_tls ? SSL_MODE_PREFERRED : SSL_MODE_DISABLED;
  if (verify) mode = SSL_MODE_VERIFY_IDENTITY;
  mysql_options(mysql, MYSQL_OPT_SSL_MODE, &mode);
  // With no TLS, MySQL wants the password encrypted with its public key.
  const bool ask_for_key = true;
  mysql_options(mysql, MYSQL_OPT_GET_SERVER_PUBLIC_KEY, &ask_for_key);
#endif
}

MysqlHandle ConnectOnThisThread(const SqlOptions& options) {
  SetUpClientLibrary();
  MysqlHandle handle(mysql_init(nullptr), mysql_close);
  MYSQL* const mysql = handle.get();
  if (mysql == nullptr) throw std::bad_alloc();

  const auto seconds = static_cast<unsigned>(options.timeout.count());
  mysql_options(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
  mysql_options(mysql, MYSQL_OPT_READ_TIMEOUT, &seconds);
  mysql_options(mysql, MYSQL_OPT_WRITE_TIMEOUT, &seconds);
  // By default the library takes "localhost" to mean a socket, and ignores the port.
  const bool by_socket = !options.socket.empty();
  const unsigned protocol = by_socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  mysql_options(mysql, MYSQL_OPT_PROTOCOL, &protocol);
  SetTlsOptions(mysql, options);

  if (!mysql_real_connect(mysql, by_socket ? "localhost" : options.host.c_str(),
                          options.user.c_str(), options.password.c_str(),
                          options.database.c_str(), options.port,
                          by_socket ? options.socket.c_str() : nullptr, 0)) {
    throw SqlError(mysql_errno(mysql), mysql_error(mysql));
  }
  return handle;
}

// The library's connect call cannot be interrupted. So another thread makes that call,
// and we can stop waiting for it. That thread then ends by itself, at its timeout.
class ConnectAttempt {
 public:
  void Run(const SqlOptions& options) {
    MysqlHandle handle(nullptr, mysql_close);
    std::exception_ptr error;
    try {
      handle = ConnectOnThisThread(options);
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    handle_ = std::move(handle);
    error_ = std::move(error);
    finished_.notify_one();
  }

  // Returns false if the stop request comes before the result.
  bool Wait(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] {
      const std::lock_guard lock(mutex_);
      finished_.notify_one();
    });
    std::unique_lock lock(mutex_);
    while (!handle_ && !error_ && !stop.stop_requested()) finished_.wait(lock);
    return handle_ || error_;
  }

  MysqlHandle TakeResult() {
    const std::lock_guard lock(mutex_);
    if (error_) std::rethrow_exception(error_);
    return std::move(handle_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  MysqlHandle handle_ GUARDED_BY(mutex_){nullptr, mysql_close};
  std::exception_ptr error_ GUARDED_BY(mutex_);
};

}  // namespace

void SetUpClientLibrary() {
  static const int process_error = mysql_library_init(0, nullptr, nullptr);
  if (process_error != 0) throw SqlError(0, "cannot set up the MySQL client library");

  struct ThisThread {
    ThisThread() { mysql_thread_init(); }
    ~ThisThread() { mysql_thread_end(); }
  };
  thread_local const ThisThread this_thread;
}

MysqlHandle ConnectToDatabase(const SqlOptions& options) {
  SetUpClientLibrary();
  if (!options.stop.stop_possible()) return ConnectOnThisThread(options);

  const auto attempt = std::make_shared<ConnectAttempt>();
  std::thread thread;
  try {
    thread = std::thread([attempt, options] { attempt->Run(options); });
  } catch (const std::system_error& error) {
    throw SqlError(0, std::string("cannot start a thread to connect: ") + error.what());
  }
  if (!attempt->Wait(options.stop)) {
    thread.detach();
    throw SqlError(0, "connecting to the database was cancelled");
  }
  thread.join();
  return attempt->TakeResult();
}

void CreateDatabaseIfMissing(const SqlOptions& options) {
  try {
    const SqlConnection works(options);
    return;
  } catch (const SqlError& error) {
    if (error.code() != SqlError::kUnknownDatabase) throw;
  }
  SqlOptions server = options;
  server.database.clear();
  SqlConnection(server).Execute("CREATE DATABASE IF NOT EXISTS " +
                                QuoteName(options.database) + " CHARACTER SET utf8mb4");
}

}  // namespace web
