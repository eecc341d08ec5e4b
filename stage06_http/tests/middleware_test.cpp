// Checks, wrappers and filters, for the whole site and for one route.
#include <atomic>

#include "http/http_error.h"
#include "server_fixture.h"

namespace web {
namespace {

struct User {
  std::string name;
};

class Middleware : public EveryModelTest {
 protected:
  struct NameSink : BodySink {
    explicit NameSink(std::string name) : text(std::move(name)) {}
    void Write(std::string_view piece) override { text += piece; }
    Response Finish() override { return Response::Text(text); }
    std::string text;
  };

  static std::optional<Response> RequireName(Request& request) {
    const std::optional<std::string> name = request.Query("name");
    if (!name) throw HttpError(401, "Who are you?");
    request.Attach(User{*name});
    return std::nullopt;
  }

  static Response Greet(const Request& request) {
    return Response::Text(request.Attached<User>().name + request.body);
  }

  static Wrapper Surround(const std::string& mark) {
    return [mark](const Request& request, const Handler& next) {
      Response response = next(request);
      if (request.path == "/wrapped") response.text = mark + response.text + mark;
      return response;
    };
  }

  Middleware() {
    site.checks.emplace_back([](const Request& request) -> std::optional<Response> {
      if (request.Query("closed")) return Response::Redirect(307, "/elsewhere");
      return std::nullopt;
    });
    site.wrappers = {Surround("1"), Surround("2")};
    site.filters.emplace_back([](const Request& request, Response& response) {
      if (request.Query("filter-fails")) throw std::logic_error("filter");
      response.Add("Seen", std::to_string(response.status));
    });

    Router& router = site.router;
    router.Add("POST", "/loop", Greet).AddCheck(RequireName);
    router.Add("POST", "/check-only", Greet).AddBlockingCheck(pool, RequireName);
    router.AddBlocking("POST", "/both", pool, Greet).AddBlockingCheck(pool, RequireName);
    const SinkOpener open = [](const Request& request) {
      return std::make_unique<NameSink>(request.Attached<User>().name);
    };
    router.AddUpload("POST", "/upload", pool, 99, open)
        .AddBlockingCheck(pool, RequireName);
    router.AddUpload("POST", "/two-pools", pool, 99, open)
        .AddBlockingCheck(other_pool_, RequireName);
    router.AddBlocking("GET", "/wrapped", pool, [](auto&) { return Response::Text("-"); })
        .AddWrapper(Surround("4"))
        .AddWrapper(Surround("3"));

    const RequestCheck note_thread = [](Request& request) -> std::optional<Response> {
      request.Attach(std::this_thread::get_id());
      return std::nullopt;
    };
    const Handler compare_threads = [](const Request& request) {
      const bool same = request.Attached<std::thread::id>() == std::this_thread::get_id();
      return Response::Text(request.Param("kind") + (same ? " same" : " other"));
    };
    router.AddBlocking("GET", "/a/:kind", pool, compare_threads).AddCheck(note_thread);
    router.AddBlocking("GET", "/b/:kind", pool, compare_threads)
        .AddBlockingCheck(pool, note_thread);
  }

  static constexpr std::array kChecked = {"/loop", "/check-only", "/both", "/upload",
                                          "/two-pools"};
  static constexpr const char* kExpect = "Expect: 100-continue\r\nContent-Length: 1\r\n";

 private:
  ThreadPool other_pool_{1, 8};
};

INSTANTIATE_TEST_SUITE_P(, Middleware, EveryModelTest::All(), EveryWayTest::Name);

TEST_P(Middleware, ACheckHandsAValueToTheHandler) {
  HttpClient client(port);
  for (const std::string path : kChecked) {
    EXPECT_EQ(client.Ask(Post(path + "?name=ann", "")).body, "ann") << path;
    ASSERT_EQ(client.Ask(Head("POST", path + "?name=bob", kExpect)).status, 100) << path;
    EXPECT_EQ(client.Ask("!").body, "bob!") << path;
  }
}

TEST_P(Middleware, ACheckRefusesBeforeTheBodyIsAskedFor) {
  for (const std::string path : kChecked) {
    EXPECT_EQ(Ask(Head("POST", path, kExpect)).status, 401) << path;
    EXPECT_EQ(Ask(Head("POST", path + "?closed", kExpect)).status, 307) << path;
  }
}

TEST_P(Middleware, ARefusedSmallBodyIsDiscardedAndTheConnectionStaysOpen) {
  HttpClient client(port);
  for (const char* path : {"/loop", "/check-only", "/both"}) {
    EXPECT_EQ(client.Ask(Post(path, Head("GET", "/missing"))).status, 401) << path;
  }
  EXPECT_TRUE(client.IsOpen());
}

TEST_P(Middleware, OnlyABlockingCheckRunsOnThePool) {
  EXPECT_EQ(Get("/a/plain").body, "plain other");
  EXPECT_EQ(Get("/b/blocking").body, "blocking same");
}

TEST_P(Middleware, TheSitesChecksAlsoSeeRequestsWithNoRoute) {
  EXPECT_EQ(Ask(Head("DELETE", "/missing?closed")).status, 307);
}

TEST_P(Middleware, ByDefaultAnotherSiteMayReadButNotWrite) {
  const std::string foreign = "Origin: http://other.example\r\n";
  EXPECT_EQ(Get("/hello", foreign).status, 200);
  for (const std::string path : kChecked) {
    EXPECT_EQ(Ask(Head("POST", path + "?name=ann", foreign)).status, 403) << path;
  }
}

TEST_P(Middleware, TheSitesWrappersGoAroundTheRoutes) {
  EXPECT_EQ(Get("/wrapped").body, "1234-4321");
}

TEST_P(Middleware, AFilterSeesEveryReply) {
  EXPECT_EQ(Get("/hello").fields["Seen"], "200");
  EXPECT_EQ(Ask(Post("/both", "")).fields["Seen"], "401");
  EXPECT_EQ(Ask("nonsense\r\n").fields["Seen"], "400");
  EXPECT_EQ(Get("/hello?filter-fails").status, 500);
}

TEST(MiddlewareMistakes, ThrowWhenTheRouteIsAdded) {
  ThreadPool first(1, 1);
  ThreadPool second(1, 1);
  Router router;
  Route& late =
      router.AddLate("GET", "/", [](auto&, auto) {}).AddBlockingCheck(first, {});
  EXPECT_THROW(late.AddBlockingCheck(second, {}), std::invalid_argument);
  EXPECT_THROW(late.AddWrapper({}), std::invalid_argument);
}

}  // namespace
}  // namespace web
