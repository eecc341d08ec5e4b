#include "sqlpool/support/shutdown_on_stop.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "sqlpool/sql_connection.h"

namespace web {

namespace {

UniqueFd Duplicate(int socket) {
  UniqueFd copy(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  if (!copy) throw SqlError(0, "no descriptor is free for a database connection");
  return copy;
}

}  // namespace

ShutdownOnStop::ShutdownOnStop(int socket, const std::stop_token& stop)
    : socket_(Duplicate(socket)),
      callback_(stop, [this] { shutdown(socket_.get(), SHUT_RDWR); }) {}

}  // namespace web
