// ShutdownOnStop shuts a socket down when a stop is requested, on the thread that
// requests it. A thread that is blocked on that socket then returns with an error.
#pragma once

#include <functional>
#include <stop_token>

#include "buffer/unique_fd.h"

namespace web {

class ShutdownOnStop {
 public:
  // Throws SqlError if no descriptor is free.
  ShutdownOnStop(int socket, const std::stop_token& stop);

 private:
  // A duplicate. The client library closes its descriptor after an error, and by the
  // time of the stop that number could belong to another socket.
  UniqueFd socket_;
  std::stop_callback<std::function<void()>> callback_;
};

}  // namespace web
