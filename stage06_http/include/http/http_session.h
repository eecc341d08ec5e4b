// HttpSession is HTTP as a Protocol. It takes one request after another through these
// states. It parses no request until the one before has its reply, so replies leave in
// the order in which the requests came.
//
//     kIdle --> kReadingHead --> kReadingBody --> kReplying ------> kIdle
//                                   |    ^            |              ^
//                                   v    |            v              |
//                                  kWaiting       kStreaming --------+
//
// The Connection owns it, and lends it to one thread at a time.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "epoll/connection.h"
#include "http/http_site.h"
#include "http/session/exchange.h"

namespace web {

class HttpSession : public Protocol {
 public:
  explicit HttpSession(const HttpSite& site) : site_(site) {}
  ~HttpSession() override { DropExchange(); }

  void OnOpen(Connection& connection) override { connection.StartHeaderClock(); }
  bool OnInput(Connection& connection) override;
  void OnInputEnded(Connection& connection) override;
  void OnOutputSent(Connection& connection) override;
  bool OnShutdown(Connection& connection) override;
  size_t MemoryHeld() const override;
  void OnOverBudget(Connection& connection) override;   // Replies 503.
  void OnBodyTimeout(Connection& connection) override;  // Replies 408.

 private:
  friend class LateReply;

  enum class State : uint8_t {
    kIdle,         // Between two requests. Only in this state is exchange_ null.
    kReadingHead,  // The request has begun.
    kReadingBody,  // The head is complete. The body may be empty.
    kWaiting,      // Paused, until a job or a late handler uses its LateReply.
    kReplying,     // The reply is being queued.
    kStreaming,    // Paused, while a Producer writes the body.
  };

  // The way of every request, in http_session.cpp.
  bool ReadHead(Connection& connection);
  void ChooseRoute(Connection& connection);
  void Refuse(Connection& connection, Response refusal);
  void AskForBody(Connection& connection);
  bool ReadBody(Connection& connection);
  void Answer(Connection& connection, Response response);
  void Reply(Connection& connection, Response response);
  std::string ErrorPage(int status, std::string_view reason);
  void DropExchange();

  // Replies that come later, in waiting.cpp.
  LateReply StartWait(Connection& connection);
  void EndWait(Connection& connection, std::optional<Response> response);
  void CancelWait();
  void Offload(Connection& connection, ThreadPool& pool, Job job);

  // Replies that go on after their head, in support/session/streaming.cpp.
  void StartStream(Connection& connection, Response response);
  void StartUpgrade(Connection& connection, const Response& response);

  const HttpSite& site_;
  State state_ = State::kIdle;
  bool stopping_ = false;  // If set, the next reply is the last one.
  size_t replies_ = 0;
  std::shared_ptr<Exchange> exchange_;  // Shared, since a job may outlive the connection.
  std::stop_source client_gone_{std::nostopstate};  // Made anew for each wait.
};

}  // namespace web
