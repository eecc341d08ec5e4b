// LateReply is the right to answer one request later, from any thread. Until then the
// connection is paused. It can be moved but not copied, so there is at most one answer;
// and if it is destroyed without an answer, the client gets 500.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "epoll/connection_handle.h"
#include "http/response.h"

namespace web {

class HttpSession;
struct Exchange;

class LateReply {
 public:
  LateReply(LateReply&& other) noexcept = default;
  LateReply& operator=(LateReply other) noexcept;
  ~LateReply();

  // Does nothing if the client has gone, or the second time.
  // Do not use the Request after this.
  void Send(Response response) { Post(std::move(response)); }

  bool IsClientGone() const { return client_gone_.stop_requested(); }
  // Give this to a std::stop_callback, to be called when the client goes.
  const std::stop_token& client_gone() const { return client_gone_; }
  // Post() to this to continue on the connection's loop.
  const ConnectionHandle& connection() const { return connection_; }

 private:
  friend class HttpSession;

  LateReply(HttpSession& session, const Connection& connection);
  // With no response, the session goes on to read the body.
  void Post(std::optional<Response> response);

  HttpSession* session_;
  ConnectionHandle connection_;
  std::stop_token client_gone_;
  std::shared_ptr<Exchange> exchange_;  // Keeps the request alive. Null once answered.
};

}  // namespace web
