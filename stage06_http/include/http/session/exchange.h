// Exchange is one request, from its first byte to its reply.
//
// The session owns it. While one of the jobs below runs on a pool, that worker
// shares it, and the session leaves it alone.
#pragma once

#include <memory>
#include <optional>

#include "http/message/body_parser.h"
#include "http/message/request_parser.h"
#include "http/router.h"

namespace web {

struct Exchange {
  Request& request() { return head.request(); }

  RequestParser head;
  std::optional<BodyParser> body;  // Once the head is complete.
  const Route* route = nullptr;
  std::unique_ptr<BodySink> sink;
};

// A job calls the route. It returns the reply, or nothing if it wants more of the body.
using Job = std::optional<Response> (*)(Exchange&);
std::optional<Response> CallHandler(Exchange& exchange);  // The whole body has come.
std::optional<Response> OpenSink(Exchange& exchange);     // An upload's head has.
std::optional<Response> FeedSink(Exchange& exchange);     // A piece of its body has.

// The reply for the exception that is being handled. Call it only in a catch block.
Response ResponseForException();

}  // namespace web
