// A small server with one example of each way to extend stage 06 from outside.
// Chapter 6d runs it:  build/bin/http_features --port 8080
#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>
#include <vector>

#include "buffer/socket.h"
#include "demo_flags.h"  // In stage01_buffer/demo_support.
#include "epoll/process.h"
#include "epoll/tcp_server.h"
#include "http/http_error.h"
#include "http/http_session.h"
#include "http/support/checks/host_check.h"
#include "log/logger.h"

namespace web {
namespace {

void AddGreeting(Router& router) {
  router.Add("GET", "/hello/:name", [](const Request& request) {
    const std::string word = request.Query("word").value_or("Hello");
    return Response::Text(word + ", " + request.Param("name") + "!\n");
  });
}

struct User {
  std::string name;
};

void AddPrivatePage(Router& router, ThreadPool& pool) {
  const RequestCheck require_user = [](Request& request) -> std::optional<Response> {
    // Only an example: a real check looks a secret token up in the database.
    const std::optional<std::string> name = request.Cookie("name");
    if (!name) throw HttpError(403, "Say who you are.");
    request.Attach(User{*name});
    return std::nullopt;
  };
  const Handler show = [](const Request& request) {
    return Response::Text("You are " + request.Attached<User>().name + ".\n");
  };
  router.Add("GET", "/me", show).AddBlockingCheck(pool, require_user);
}

void AddSiteMiddleware(HttpSite& site) {
  site.checks.emplace_back(HostCheck({"www.example.org"}));
  site.wrappers.emplace_back([](const Request& request, const Handler& next) {
    const auto start = std::chrono::steady_clock::now();
    Response response = next(request);
    if (std::chrono::steady_clock::now() - start > std::chrono::seconds(1)) {
      LOG_WARN("a slow handler: {}", EncodePath(request.path));
    }
    return response;
  });
  site.filters.emplace_back([](const Request&, Response& response) {
    response.Add("X-Frame-Options", "DENY");
  });
}

// GET /wait is answered when somebody posts to /ring.
class Bell {
 public:
  void AddRoutes(Router& router) {
    router.AddLate("GET", "/wait", [this](const Request&, LateReply reply) {
      const std::lock_guard lock(mutex_);
      std::erase_if(waiting_, [](const LateReply& old) { return old.IsClientGone(); });
      waiting_.push_back(std::move(reply));
    });
    router.Add("POST", "/ring", [this](const Request&) {
      const std::lock_guard lock(mutex_);
      for (LateReply& reply : waiting_) reply.Send(Response::Text("Ring!\n"));
      waiting_.clear();
      return Response{204};
    });
  }

 private:
  std::mutex mutex_;
  std::vector<LateReply> waiting_;
};

void AddSquares(Router& router) {
  router.Add("GET", "/squares", [](const Request&) {
    return Response::Stream("text/plain", [n = 1](BodyStream& stream) mutable {
      stream.Write(fmt::format("{}\n", n * n));
      if (++n > 4) stream.End();
    });
  });
}

// GET /likes sends the number of likes as server-sent events, whenever it changes.
class Likes {
 public:
  void AddRoutes(Router& router) {
    router.Add("GET", "/likes", [this](const Request&) {
      const Producer producer = [this, sent = -1](BodyStream& stream) mutable {
        stream.Join(readers_);  // Before reading count_, so that no change is missed.
        if (sent == count_) return;
        sent = count_;
        stream.Write(fmt::format("data: {}\n\n", sent));
      };
      return Response::Feed("text/event-stream", producer);
    });
    router.Add("POST", "/likes", [this](const Request&) {
      ++count_;
      readers_.Post(BodyStream::Wake);
      return Response{204};
    });
  }

 private:
  std::atomic<int> count_ = 0;
  ConnectionGroup readers_;
};

// Sends each line to everyone in the room.
class RoomMember : public Protocol {
 public:
  explicit RoomMember(ConnectionGroup& room) : room_(room) {}
  ~RoomMember() override { room_.Remove(handle_); }

  void OnOpen(Connection& connection) override {
    handle_ = connection.handle();
    room_.Add(handle_);
  }

  bool OnInput(Connection& connection) override {
    const std::optional<std::string> line = connection.input().TakeLine();
    if ((line ? line->size() : connection.input().readable()) > 1024) {
      connection.Abort();
    } else if (line) {
      room_.Post([text = *line + "\n"](Connection& member) {
        if (member.IsOutputFull()) return member.Abort();  // It does not read.
        member.output().Append(text);
      });
    }
    return line.has_value();
  }

 private:
  ConnectionGroup& room_;
  ConnectionHandle handle_;
};

void AddRoom(Router& router, ConnectionGroup& room) {
  router.Add("GET", "/room", [&room](const Request& request) {
    return Response::Upgrade(request, "lines",
                             [&room] { return std::make_unique<RoomMember>(room); });
  });
}

void Run(const DemoFlags& flags) {
  const StopSignal stop_signal;
  Bell bell;
  Likes likes;
  ConnectionGroup room;
  HttpSite site;
  ThreadPool pool(2, /*queue_size=*/64);
  AddSiteMiddleware(site);
  AddGreeting(site.router);
  AddPrivatePage(site.router, pool);
  bell.AddRoutes(site.router);
  AddSquares(site.router);
  likes.AddRoutes(site.router);
  AddRoom(site.router, room);

  UniqueFd listener = Listen("127.0.0.1", flags.port);
  AnnouncePort(listener);
  TcpServer server(std::move(listener), {});
  server.Start([&] { return std::make_unique<HttpSession>(site); });
  stop_signal.Wait();
  server.Stop(std::chrono::seconds(1));
}

}  // namespace
}  // namespace web

int main(int argc, char** argv) {
  try {
    web::Run(web::ParseDemoFlags(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
