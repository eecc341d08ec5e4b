// Router says which handler answers a request, and on which thread.
//
//     router.Add("GET", "/hello", [](const Request&) { return Response::Text("hi"); });
//
// Fill it before the server starts; after that any thread may read it. The router, and
// whatever the handlers refer to, must live until the server and the pools have stopped.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "http/late_reply.h"
#include "http/middleware.h"
#include "http/support/body_stream.h"
#include "http/support/path_pattern.h"
#include "threadpool/thread_pool.h"

namespace web {

// Takes a body that is too large for memory, piece by piece. Its methods run on the
// route's pool, one at a time. If it is destroyed without Finish(), the body was cut off.
class BodySink {
 public:
  virtual ~BodySink() = default;
  virtual void Write(std::string_view piece) = 0;
  virtual Response Finish() = 0;
};

// Sees the head before any of the body is asked for, and throws HttpError to refuse it.
// The request outlives the sink.
using SinkOpener = std::function<std::unique_ptr<BodySink>(const Request&)>;

// Starts some work and returns at once. The request lives until the reply is sent.
using LateHandler = std::function<void(const Request&, LateReply)>;

struct Route {
  static constexpr uint64_t kMaxBodyInMemory = 1024 * 1024;

  // Checks run in the order in which they were added, but the blocking ones run last, in
  // one job. So all the blocking checks of a route must name the same pool.
  Route& AddCheck(RequestCheck check);
  Route& AddBlockingCheck(ThreadPool& workers, RequestCheck check);
  // A later wrapper goes around the earlier ones. The route must have a Handler.
  Route& AddWrapper(Wrapper wrapper);
  // A larger body gets 413.
  Route& LimitBody(uint64_t bytes);
  // The body is discarded as it arrives. A GET route does this without being told.
  Route& IgnoreBody();

  std::string method;
  PathPattern pattern;
  Handler handler{};  // Exactly one of these three is set.
  LateHandler late_handler{};
  SinkOpener open_sink{};
  ThreadPool* pool = nullptr;  // Null if the handler never blocks.
  std::vector<RequestCheck> checks{};
  std::vector<RequestCheck> blocking_checks{};
  ThreadPool* check_pool = nullptr;
  uint64_t max_body = kMaxBodyInMemory;
  bool keeps_body = true;
};

// A pattern is a path such as "/posts", "/posts/:id" or "/files/*". The first pattern
// that matches owns the request, for every method. A GET route also answers HEAD.
// Adding a method or a pattern that is not understood throws std::invalid_argument.
class Router {
 public:
  // The handler runs during the connection's turn, so it must not block.
  Route& Add(std::string method, std::string pattern, Handler handler);

  // For a handler that waits: for SQL, for a disk, or for a long computation.
  Route& AddBlocking(std::string method, std::string pattern, ThreadPool& pool,
                     Handler handler);

  // For a reply that waits for an event, and needs no thread while it waits.
  Route& AddLate(std::string method, std::string pattern, LateHandler handler);

  Route& AddUpload(std::string method, std::string pattern, ThreadPool& pool,
                   uint64_t max_body, SinkOpener open_sink);

  // The route that may answer `request`. If there is none, AnswerUnrouted() says why.
  const Route* Find(const Request& request) const;
  Response AnswerUnrouted(const Request& request) const;

 private:
  const PathPattern* FirstMatch(std::string_view path) const;

  std::deque<Route> routes_;  // Unlike a vector, it keeps the references to them valid.
};

}  // namespace web
