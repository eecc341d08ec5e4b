// HttpSession is HTTP as a Protocol. For one request after another it reads the head,
// reads the body, calls the route and queues the reply. While a route runs on a pool the
// connection is paused, so replies leave in the order in which the requests came.
//
// The Connection owns it, and lends it to one thread at a time.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "epoll/connection.h"
#include "http/router.h"
#include "http/session/exchange.h"

namespace web {

std::string PlainErrorPage(int status, std::string_view reason);

// What all the sessions of one server share. It must outlive them, and not change.
struct HttpSite {
  Router router{};
  size_t keep_alive_max = 0;    // Requests on one connection; 0 for no limit.
  std::string trusted_proxy{};  // The one IP address whose X-Forwarded-For is believed.
  std::function<std::string(int, std::string_view)> error_page = PlainErrorPage;
};

class HttpSession : public Protocol {
 public:
  explicit HttpSession(const HttpSite& site) : site_(site) {}
  ~HttpSession() override;

  void OnOpen(Connection& connection) override { connection.StartHeaderClock(); }
  bool OnInput(Connection& connection) override;
  bool OnShutdown(Connection& connection) override;

 private:
  bool ReadHead(Connection& connection);
  void StartBody(Connection& connection);
  bool ReadBody(Connection& connection);
  void AskForBody(Connection& connection);
  void Offload(Connection& connection, Job job);
  void Reply(Connection& connection, Response response);
  void DropExchange();

  const HttpSite& site_;
  // Null between requests. Shared, since a job may outlive the connection.
  std::shared_ptr<Exchange> exchange_;
  size_t replies_ = 0;
  bool stopping_ = false;
};

}  // namespace web
