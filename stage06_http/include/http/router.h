// Router says which handler answers a request, and on which thread.
//
//     router.Add("GET", "/hello", [](const Request&) { return Response::Text("hi"); });
//
// Fill it before the server starts; after that any thread may read it. To shut down,
// Stop() the server, destroy the pools, and only then the server, to which workers post
// replies. The router, and whatever the handlers refer to, must outlive all three steps.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "http/request.h"
#include "http/response.h"
#include "threadpool/thread_pool.h"

namespace web {

// Several threads may be in one handler at once. It may throw HttpError.
using Handler = std::function<Response(const Request&)>;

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

struct Route {
  static constexpr uint64_t kMaxBodyInMemory = 1024 * 1024;

  std::string method;
  std::string path;
  Handler handler{};
  ThreadPool* pool = nullptr;  // Null if the handler never blocks.
  SinkOpener open_sink{};      // In place of a handler.
  uint64_t max_body = kMaxBodyInMemory;
};

class Router {
 public:
  // A path that ends with * matches whatever starts with the rest of it. The first path
  // that matches owns the request, for every method. A GET route also answers HEAD.
  void Add(std::string method, std::string path, Handler handler);

  // For a handler that waits: for SQL, for a disk, or for a long computation.
  void AddBlocking(std::string method, std::string path, ThreadPool& pool,
                   Handler handler);

  void AddUpload(std::string method, std::string path, ThreadPool& pool,
                 uint64_t max_body, SinkOpener open_sink);

  // The route that may answer `request`. If there is none, AnswerUnrouted() says why.
  const Route* Find(const Request& request) const;
  Response AnswerUnrouted(const Request& request) const;

 private:
  const std::string* OwningPath(std::string_view path) const;

  std::vector<Route> routes_;
};

}  // namespace web
