#include "http/http_session.h"

#include "http/http_error.h"
#include "http/support/http_date.h"
#include "server_fixture.h"
#include "support/background.h"

namespace web {
namespace {

using testing::HasSubstr;
using testing::Not;

using Replies = ServerTest;

TEST_F(Replies, HaveAStatusADateALengthAndTheBody) {
  Start();
  Reply reply = Get("/hello");
  EXPECT_EQ(reply.status, 200);
  EXPECT_NE(ParseHttpDate(reply.fields["Date"]), std::nullopt);
  EXPECT_EQ(reply.body, "hello");
}

TEST_F(Replies, APageWithNoTagMatchesOnlyAStar) {
  Start();
  HttpClient client(port);
  EXPECT_EQ(client.Ask(Head("GET", "/hello", "If-Match: \"a\"\r\n")).status, 412);
  EXPECT_EQ(client.Ask(Head("GET", "/hello", "If-Match: *\r\n")).status, 200);
  EXPECT_EQ(client.Ask(Head("GET", "/hello", "If-None-Match: *\r\n")).status, 304);
  EXPECT_EQ(client.Ask(Head("GET", "/hello", "If-None-Match: \"a\"\r\n")).status, 200);
}

TEST_F(Replies, AFileIsABodyToo) {
  folder.Put("a", "bytes");
  Start();
  EXPECT_EQ(Get("/a").body, "bytes");
}

TEST_F(Replies, Http11StaysOpenAndEachRequestStartsAfresh) {
  Start();
  HttpClient client(port);
  const Reply reply = client.Ask(Post("/form", "password=1"));
  EXPECT_FALSE(reply.fields.contains("Connection"));
  EXPECT_EQ(client.Ask(Post("/form", "password=2")).body, "2");
}

TEST_F(Replies, Http10ClosesUnlessItAsksToStay) {
  Start();
  HttpClient client(port);
  Reply kept = client.Ask("GET /hello HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
  EXPECT_EQ(kept.fields["Connection"], "keep-alive");
  EXPECT_EQ(client.Ask("GET /hello HTTP/1.0\r\n\r\n").fields["Connection"], "close");
  EXPECT_TRUE(client.IsClosed());
}

TEST_F(Replies, NothingIsAnsweredAfterConnectionClose) {
  Start();
  HttpClient client(port);
  Reply reply = client.Ask(Head("GET", "/hello", "Connection: TE, Close\r\n") +
                           Head("GET", "/hello"));
  EXPECT_EQ(reply.fields["Connection"], "close");
  EXPECT_TRUE(client.IsClosed());
}

TEST_F(Replies, AnErrorAfterAWholeRequestLeavesTheConnectionOpen) {
  Start();
  HttpClient client(port);
  EXPECT_EQ(client.Ask(Head("GET", "/missing")).status, 404);
  EXPECT_EQ(client.Ask(Post("/hello", Head("GET", "/missing"))).status, 405);
  EXPECT_TRUE(client.IsOpen());
}

TEST_F(Replies, AnUnreadBodyClosesTheConnectionAndIsNeverTakenForARequest) {
  Start();
  for (const char* framing :
       {"Content-Length: 9999999\r\n", "Transfer-Encoding: chunked\r\n"}) {
    HttpClient client(port);
    Reply reply = client.Ask(Head("POST", "/form", framing) + Head("GET", "/hello"));
    EXPECT_EQ(reply.fields["Connection"], "close") << framing;
    EXPECT_TRUE(client.IsClosed()) << framing;
  }
}

TEST_F(Replies, ARefusalReachesAClientThatIsStillSending) {
  Start();
  HttpClient client(port);
  EXPECT_TRUE(client.Send(
      Head("POST", "/form", "Connection: close\r\nContent-Length: 8000000\r\n") +
      std::string(8'000'000, 'a')))
      << "closing with unread input resets the connection";
  EXPECT_EQ(client.ReadReply().status, 413);
}

TEST_F(Replies, TheCloseLingersIfTheClientMayStillSend) {
  site.keep_alive_max = 1;
  Start();
  for (const std::string& request :
       {Head("GET", "/hello"), Head("GET", "/hello", "Connection: close\r\n") + "more"}) {
    HttpClient client(port);
    ASSERT_EQ(client.Ask(request).status, 200);
    EXPECT_TRUE(client.Send(std::string(8'000'000, 'a')))
        << "CloseWithoutLingering() is only for a fully read request without keep_alive, "
           "and only if the input is empty";
  }
}

TEST_F(Replies, HeadGetsTheLengthButNoBody) {
  folder.Put("a", "bytes");
  Start();
  HttpClient client(port);
  for (const char* path : {"/hello", "/a", "/missing"}) {
    client.Send(Head("HEAD", path));
    EXPECT_EQ(client.ReadHead().fields["Content-Length"],
              std::to_string(Get(path).body.size()));
  }
  EXPECT_TRUE(client.IsOpen());
}

TEST_F(Replies, HeadGetsNoBodyEvenIfItsRequestLineIsRefused) {
  Start();
  for (const std::string& request :
       {Head("HEAD", "/" + std::string(9000, 'a')), {"HEAD / HTTP/9.9\r\n\r\n"}}) {
    HttpClient client(port);
    client.Send(request);
    EXPECT_GE(client.ReadHead().status, 400);
    EXPECT_EQ(client.ReadToEnd(), "");
  }
}

TEST_F(Replies, A204OrA304HasNeitherLengthNorBody) {
  site.router.Add("GET", "/status", [](const Request& request) {
    return Response::Text("stray", std::stoi(request.query));
  });
  Start();
  HttpClient client(port);
  for (const char* target : {"/status?204", "/status?304"}) {
    EXPECT_FALSE(client.Ask(Head("GET", target)).fields.contains("Content-Length"));
    EXPECT_TRUE(client.IsOpen());
  }
}

TEST_F(Replies, TheLastRequestThatKeepAliveMaxAllowsSaysClose) {
  site.keep_alive_max = 3;
  Start();
  HttpClient client(port);
  EXPECT_TRUE(client.IsOpen());
  EXPECT_TRUE(client.IsOpen());
  EXPECT_EQ(client.Ask(Head("GET", "/hello")).fields["Connection"], "close");
  EXPECT_TRUE(client.IsClosed());
}

TEST_F(Replies, ARequestInFlightAtShutdownIsAnsweredAndThenClosed) {
  Start();
  HttpClient busy(port);
  HttpClient idle(port);
  ASSERT_TRUE(idle.IsOpen());
  const std::string fields = "Expect: 100-continue\r\nContent-Length: 1\r\n";
  ASSERT_EQ(busy.Ask(Head("GET", "/hello", fields)).status, 100);
  Background stop("Stop() returns once the last client has gone",
                  [&] { server->Stop(std::chrono::seconds(15)); });
  EXPECT_TRUE(idle.IsClosed());
  idle.Reset();
  EXPECT_EQ(busy.Ask("a").fields["Connection"], "close");
  EXPECT_TRUE(busy.IsClosed());
  busy.Reset();
}

TEST_F(Replies, AnErrorGetsTheSitesPage) {
  site.error_page = [](const Request&, int status, auto why) {
    return fmt::format("{} {}", status, why);
  };
  site.router.Add("GET", "/no", [](auto&) -> Response { throw HttpError(409, "Why."); });
  Start();
  EXPECT_EQ(Get("/no").body, "409 Why.");
}

TEST_F(Replies, EachIsLoggedWithoutItsQuery) {
  Start();
  Get("/hello?token=secret");
  Get("/a%0Ab");
  EXPECT_THAT(Log(), HasSubstr("127.0.0.1 GET /hello 200 5\n"));
  EXPECT_THAT(Log(), HasSubstr("GET /a%0Ab 404"));
  EXPECT_THAT(Log(), Not(HasSubstr("secret")));
}

using SessionRules = ServerTest;

TEST_F(SessionRules, TheErrorPageSeesTheRequestAndNoFieldsOfABrokenHead) {
  site.error_page = [](const Request& request, int, auto) {
    return request.Cookie("name").value_or("nobody");
  };
  Start();
  EXPECT_EQ(Get("/missing", "Cookie: name=ann\r\n").body, "ann");
  EXPECT_EQ(Get("/missing", "Cookie: name=ann\r\nbroken\r\n").body, "nobody");
}

TEST_F(SessionRules, ALackOfMemoryOrDescriptorsIs503AndIsLogged) {
  site.router.AddBlocking("GET", "/errno/:n", pool, [](auto& request) -> Response {
    throw std::system_error(std::stoi(request.Param("n")), std::generic_category(),
                            "open");
  });
  site.router.Add("GET", "/new", [](auto&) -> Response { throw std::bad_alloc(); });
  Start();
  for (const int error : {EMFILE, ENFILE, ENOMEM, ENOBUFS}) {
    EXPECT_EQ(Get(fmt::format("/errno/{}", error)).status, 503) << error;
  }
  EXPECT_EQ(Get(fmt::format("/errno/{}", EIO)).status, 500);
  EXPECT_EQ(Get("/new").status, 503);
  EXPECT_THAT(Log(),
              HasSubstr("out of memory or descriptors: open: Too many open files"));
}

TEST_F(SessionRules, AReplyThatSaysNothingOfCachingGetsNoCache) {
  site.router.Add("GET", "/own", [](auto&) {
    return Response::Text("").Add("cache-control", "max-age=5");
  });
  Start();
  EXPECT_EQ(Get("/hello").fields["Cache-Control"], "no-cache");
  EXPECT_EQ(Get("/missing").fields["Cache-Control"], "no-cache");
  EXPECT_FALSE(Get("/own").fields.contains("Cache-Control"));
}

TEST_F(SessionRules, NoReplyHeadOutgrowsFourKiB) {
  site.router.Add("GET", "/go", [](auto& r) { return Response::Redirect(303, r.query); });
  site.router.Add("GET", "/echo",
                  [](auto& r) { return Response{}.Add("Echo", r.query); });
  Start();
  for (const char* path : {"/go?", "/echo?"}) {
    for (size_t size = 3700; size < 4200; size += 13) {
      HttpClient client(port);
      client.Send(Head("GET", path + std::string(size, 'a'), "Connection: close\r\n"));
      EXPECT_LE(client.ReadToEnd().find("\r\n\r\n"), 4092U) << path << size;
    }
  }
  EXPECT_EQ(Get("/go?" + std::string(3000, 'a')).status, 303);
  EXPECT_EQ(Get("/go?" + std::string(5000, 'a')).status, 414);
}

TEST_F(SessionRules, ARouteThatReadsNoBodyKeepsNone) {
  const Handler echo = [](const Request& request) {
    return Response::Text(request.body);
  };
  site.router.Add("GET", "/keeps", echo);
  site.router.Add("POST", "/keeps", echo).LimitBody(3);
  site.router.Add("POST", "/ignores", echo).IgnoreBody();
  Start();
  HttpClient client(port);
  EXPECT_EQ(client.Ask(Post("/keeps", "abc")).body, "abc");
  EXPECT_EQ(client.Ask(Post("/ignores", "abc")).body, "");
  EXPECT_EQ(client.Ask(Head("GET", "/keeps", "Content-Length: 3\r\n") + "abc").body, "");
  EXPECT_EQ(client.Ask(Post("/keeps", "abcd")).status, 413);
}

TEST_F(SessionRules, AnEmptyLineAfterARequestDoesNotDelayShutdown) {
  Start();
  HttpClient client(port);
  ASSERT_EQ(client.Ask(Head("GET", "/hello") + "\r\n").status, 200);
  ASSERT_EQ(client.Ask(Head("GET", "/hello") + "\r\n").status, 200);
  Background stop("an idle client is closed at once",
                  [&] { server->Stop(std::chrono::hours(1)); });
  EXPECT_TRUE(client.IsClosed());
  client.Reset();
}

class Proxies : public ServerTest {
 protected:
  std::string ClientSeenWhenTrusting(const std::string& proxy) {
    site.trusted_proxy = proxy;
    site.router.Add("GET", "/who", [](auto& r) { return Response::Text(r.client); });
    Start();
    return Get("/who", "X-Forwarded-For: 192.0.2.1, 192.0.2.2\r\n").body;
  }
};

TEST_F(Proxies, OnlyTheEntryThatTheTrustedProxyAddedCounts) {
  EXPECT_EQ(ClientSeenWhenTrusting("127.0.0.1"), "192.0.2.2");
}

TEST_F(Proxies, AnyOtherPeerIsNotBelieved) {
  EXPECT_EQ(ClientSeenWhenTrusting("192.0.2.9"), "127.0.0.1");
}

}  // namespace
}  // namespace web
