// Routes that run on a pool, and bodies that go to a sink.
#include <atomic>

#include "http/http_error.h"
#include "server_fixture.h"
#include "support/bytes.h"

namespace web {
namespace {

using testing::HasSubstr;

class Offloading : public EveryModelTest {
 protected:
  static constexpr size_t kMaxUpload = 3'000'000;

  // Answers with all that it was given, and fails if that starts with "full".
  struct EchoSink : BodySink {
    explicit EchoSink(Offloading& owner) : test(owner) { ++test.live_sinks; }
    ~EchoSink() override { --test.live_sinks; }
    void Write(std::string_view piece) override {
      EXPECT_LE(piece.size(), Route::kMaxBodyInMemory) << "an upload is streamed";
      bytes += piece;
      if (bytes.starts_with("full")) throw HttpError(507, "No room.");
    }
    Response Finish() override {
      ++test.finished_sinks;
      return Response::Text(bytes, 201);
    }
    Offloading& test;
    std::string bytes;
  };

  Offloading() {
    site.router.AddBlocking("GET", "/slow", pool, [this](auto&) {
      ++slow_calls;
      Eventually([this] { return released.load(); });
      return Response::Text("slow");
    });
    const Handler broken = [](auto&) -> Response { throw std::logic_error("a secret"); };
    site.router.Add("GET", "/broken", broken);
    site.router.AddBlocking("GET", "/broken-job", pool, broken);
    site.router.AddUpload("PUT", "/up", pool, kMaxUpload, [this](const Request& request) {
      if (request.query == "refuse") throw HttpError(403, "No.");
      return std::make_unique<EchoSink>(*this);
    });
  }

  void TearDown() override {
    released = true;
    EveryModelTest::TearDown();
  }

  void OccupyThePool(HttpClient& client) {
    client.Send(Head("GET", "/slow"));
    ASSERT_TRUE(Eventually([this] { return slow_calls == 1; }));
  }

  static std::string Put(size_t size, const std::string& target = "/up") {
    return Head("PUT", target,
                fmt::format("Expect: 100-continue\r\nContent-Length: {}\r\n", size));
  }

  std::atomic<bool> released = false;
  std::atomic<int> slow_calls = 0;
  std::atomic<int> live_sinks = 0;
  std::atomic<int> finished_sinks = 0;
};

INSTANTIATE_TEST_SUITE_P(, Offloading, EveryModelTest::All(), EveryWayTest::Name);

TEST_P(Offloading, ASlowRouteHoldsBackOnlyItsOwnConnection) {
  HttpClient client(port);
  OccupyThePool(client);
  client.Send(Head("GET", "/hello"));
  for (int loop = 0; loop < 2; ++loop) EXPECT_EQ(Get("/hello").body, "hello");
  released = true;
  EXPECT_EQ(client.ReadReply().body, "slow");
  EXPECT_EQ(client.ReadReply().body, "hello");
}

TEST_P(Offloading, TheReplyForAClientThatLeftGoesToNobody) {
  HttpClient gone(port);
  OccupyThePool(gone);
  gone.Reset();
  std::vector<HttpClient> others;
  for (int count = 0; count < 4; ++count) EXPECT_TRUE(others.emplace_back(port).IsOpen());
  released = true;
  for (HttpClient& other : others) {
    EXPECT_EQ(other.Ask(Post("/login", "password=mine")).body, "mine");
  }
}

TEST_P(Offloading, AFullQueueIs503) {
  HttpClient client(port);
  OccupyThePool(client);
  while (pool.TrySubmit([] {})) continue;
  Reply reply = Ask(Post("/login", "password=1"));
  EXPECT_EQ(reply.status, 503);
  EXPECT_EQ(reply.fields["Retry-After"], "1");
}

TEST_P(Offloading, AHandlerThatThrowsIs500AndOnlyTheLogSaysWhy) {
  HttpClient client(port);
  for (const char* path : {"/broken", "/broken-job"}) {
    const Reply reply = client.Ask(Head("GET", path));
    EXPECT_EQ(reply.status, 500);
    EXPECT_THAT(reply.body, testing::Not(HasSubstr("a secret")));
  }
  EXPECT_THAT(Log(), HasSubstr("a secret"));
}

TEST_P(Offloading, ASinkGetsEveryByteUpToItsLimit) {
  static const std::string bytes = RandomBytes(kMaxUpload);
  HttpClient client(port);
  ASSERT_EQ(client.Ask(Put(bytes.size())).status, 100);
  EXPECT_TRUE(client.Ask(bytes).body == bytes);
  EXPECT_TRUE(client.IsOpen());
}

TEST_P(Offloading, AnUploadPastItsLimitIs413BeforeItIsSent) {
  EXPECT_EQ(Ask(Put(kMaxUpload + 1)).status, 413);
}

TEST_P(Offloading, AnUploadMayBeChunkedOrEmpty) {
  const std::string chunked = Head("PUT", "/up", "Transfer-Encoding: chunked\r\n");
  EXPECT_EQ(Ask(chunked + "1\r\na\r\n2\r\nbc\r\n0\r\n\r\n").body, "abc");
  EXPECT_EQ(Ask(Head("PUT", "/up")).status, 201);
}

TEST_P(Offloading, ARefusedUploadIsNeverAskedFor) {
  HttpClient client(port);
  EXPECT_EQ(client.Ask(Put(5, "/up?refuse")).status, 403);
  EXPECT_TRUE(client.IsClosed());
}

TEST_P(Offloading, AnUploadThatIsCutOffIsDroppedUnfinished) {
  HttpClient client(port);
  ASSERT_EQ(client.Ask(Put(5)).status, 100);
  ASSERT_EQ(live_sinks, 1);
  client.Send("abcd");
  client.ShutdownWrite();
  EXPECT_TRUE(Eventually([this] { return live_sinks == 0; }));
  EXPECT_EQ(finished_sinks, 0);
}

TEST_P(Offloading, ASinkThatFailsIsDroppedBeforeTheClientIsTold) {
  HttpClient client(port);
  ASSERT_EQ(client.Ask(Put(kMaxUpload)).status, 100);
  EXPECT_EQ(client.Ask("full" + std::string(kMaxUpload - 4, 'a')).status, 507);
  EXPECT_EQ(live_sinks, 0);
  EXPECT_EQ(finished_sinks, 0);
}

}  // namespace
}  // namespace web
