// HttpError is thrown by a parser or a handler that refuses a request. The session turns
// it into a reply with that status, on the thread that threw it. The client sees the
// reason, and so does the log.
#pragma once

#include <stdexcept>
#include <string>

namespace web {

class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& reason)
      : std::runtime_error(reason), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

}  // namespace web
