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
