#include "http/late_reply.h"

#include "http/http_session.h"

namespace web {

LateReply::LateReply(HttpSession& session, const Connection& connection)
    : session_(&session),
      connection_(connection.handle()),
      client_gone_(session.client_gone_.get_token()),
      exchange_(session.exchange_) {}

// `other` takes our old request, and its destructor answers that with 500.
LateReply& LateReply::operator=(LateReply other) noexcept {
  std::swap(session_, other.session_);
  std::swap(connection_, other.connection_);
  std::swap(client_gone_, other.client_gone_);
  std::swap(exchange_, other.exchange_);
  return *this;
}

LateReply::~LateReply() {
  try {
    if (exchange_) Send(Response::Error(500, "The handler gave no reply."));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // A destructor must not throw. The client waits until it gives up.
  }
}

void LateReply::Post(std::optional<Response> response) {
  if (std::exchange(exchange_, nullptr) == nullptr) return;
  // A session that gives up waiting calls request_stop(). So if no stop was requested
  // when the task runs, the session is still alive, and still waits for this request.
  connection_.Post([session = session_, gone = client_gone_,
                    response = std::move(response)](Connection& connection) mutable {
    if (!gone.stop_requested()) session->EndWait(connection, std::move(response));
  });
}

}  // namespace web
