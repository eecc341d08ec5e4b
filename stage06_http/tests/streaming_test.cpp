// Replies that go on after their head: streamed bodies, and upgrades.
#include <atomic>

#include "server_fixture.h"
#include "support/background.h"

namespace web {
namespace {

class Streams : public EveryModelTest {
 protected:
  static constexpr size_t kPiece = 64 * 1024;

  Streams() {
    const Handler count = [](const Request&) {
      return Response::Stream("text/plain", [n = 0](BodyStream& stream) mutable {
        stream.Write("");
        stream.Write(std::string(9, 'a') + std::to_string(++n));
        if (n == 2) stream.End();
      });
    };
    site.router.Add("GET", "/count", count);
    site.router.AddBlocking("GET", "/count-on-pool", pool, count);
    site.router.Add("GET", "/endless", [this](const Request&) {
      return Response::Stream("text/plain", [this, held = producers](BodyStream& stream) {
        stream.Write(std::string(kPiece, 'a'));
        produced += kPiece;
      });
    });
    site.router.Add("GET", "/news/:kind", [this](const Request& request) {
      const Producer producer = [this, held = producers,
                                 seen = 0](BodyStream& s) mutable {
        s.Join(readers_);
        if (seen < news_) s.Write(std::to_string(++seen));
        if (seen == 3) s.End();
        if (news_ < 0) throw std::runtime_error("the producer failed");
      };
      return request.Param("kind") == "feed" ? Response::Feed("text/plain", producer)
                                             : Response::Stream("text/plain", producer);
    });
  }

  void Publish(int count) {
    news_ = count;
    readers_.Post(BodyStream::Wake);
  }

  static void ExpectCount(HttpClient& client) {
    EXPECT_EQ(client.ReadChunk(), "aaaaaaaaa1");
    EXPECT_EQ(client.ReadChunk(), "aaaaaaaaa2");
    EXPECT_EQ(client.ReadChunk(), "");
  }

  bool AllProducersAreDestroyed() {
    return Eventually([this] { return producers.use_count() == 1; });
  }

  std::atomic<size_t> produced = 0;
  const std::shared_ptr<int> producers = std::make_shared<int>();

 private:
  std::atomic<int> news_ = 0;
  ConnectionGroup readers_;
};

INSTANTIATE_TEST_SUITE_P(, Streams, EveryModelTest::All(), EveryWayTest::Name);

TEST_P(Streams, AreChunkedAndTheNextRequestFollows) {
  HttpClient client(port);
  client.Send(Head("GET", "/count") + Head("GET", "/count-on-pool") +
              Head("GET", "/hello"));
  for (int stream = 0; stream < 2; ++stream) {
    Reply reply = client.ReadHead();
    EXPECT_EQ(reply.fields["Transfer-Encoding"], "chunked");
    EXPECT_FALSE(reply.fields.contains("Content-Length"));
    ExpectCount(client);
  }
  EXPECT_EQ(client.ReadReply().body, "hello");
}

TEST_P(Streams, CloseAtTheEndIfTheRequestSaidSo) {
  HttpClient client(port);
  Reply reply = client.Ask(Head("GET", "/count", "Connection: close\r\n"));
  EXPECT_EQ(reply.fields["Connection"], "close");
  ExpectCount(client);
  EXPECT_TRUE(client.IsClosed());
}

TEST_P(Streams, ForHttp10TheCloseEndsTheBody) {
  HttpClient client(port);
  Reply reply = client.Ask("GET /count HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
  EXPECT_EQ(reply.fields["Connection"], "close");
  EXPECT_FALSE(reply.fields.contains("Transfer-Encoding"));
  EXPECT_EQ(client.ReadToEnd(), "aaaaaaaaa1aaaaaaaaa2");
}

TEST_P(Streams, HeadGetsNoLengthAndNeverCallsTheProducer) {
  HttpClient client(port);
  EXPECT_FALSE(client.Ask(Head("HEAD", "/endless")).fields.contains("Content-Length"));
  EXPECT_TRUE(client.IsOpen());
  EXPECT_EQ(produced, 0U);
}

TEST_P(Streams, TheProducerStaysCloseToWhatTheClientHasRead) {
  HttpClient client(port);
  const int small = 64 * 1024;
  Check(setsockopt(client.fd(), SOL_SOCKET, SO_RCVBUF, &small, sizeof small), "buffer");
  client.Ask(Head("GET", "/endless"));
  constexpr size_t kKernelBuffers = 16 * 1024 * 1024;
  for (size_t read = 0; read < 1024 * 1024; read += kPiece) {
    ASSERT_EQ(client.ReadChunk().value_or("").size(), kPiece);
    ASSERT_EQ(Get("/hello").status, 200);
    ASSERT_LT(produced, read + kKernelBuffers);
  }
  client.Reset();
  EXPECT_TRUE(AllProducersAreDestroyed());
}

TEST_P(Streams, AWaitingProducerIsWokenFromAnotherThread) {
  std::array clients{HttpClient(port), HttpClient(port)};
  for (HttpClient& client : clients) client.Ask(Head("GET", "/news/feed"));
  clients[1].ShutdownWrite();  // It still listens.
  for (int count = 1; count <= 3; ++count) {
    Publish(count);
    for (HttpClient& client : clients) {
      EXPECT_EQ(client.ReadChunk(), std::to_string(count));
    }
  }
  for (HttpClient& client : clients) EXPECT_EQ(client.ReadChunk(), "");
  EXPECT_TRUE(clients[0].IsOpen());
}

TEST_P(Streams, AWaitingProducerIsDestroyedWhenItsClientCloses) {
  EXPECT_EQ(Get("/news/feed").status, 200);
  EXPECT_TRUE(AllProducersAreDestroyed());
}

TEST_P(Streams, AProducerThatThrowsLeavesTheBodyVisiblyIncomplete) {
  HttpClient client(port);
  client.Ask(Head("GET", "/news/stream"));
  Publish(-1);
  EXPECT_EQ(client.ReadToEnd(), "");
  EXPECT_THAT(Log(), testing::HasSubstr("the producer failed"));
}

TEST_P(Streams, ShutdownEndsAFeedAndLetsAnyOtherStreamFinish) {
  HttpClient feed(port);
  HttpClient stream(port);
  feed.Ask(Head("GET", "/news/feed"));
  stream.Ask(Head("GET", "/news/stream"));
  Background stop("Stop() returns once both streams have ended",
                  [&] { server->Stop(std::chrono::hours(1)); });
  EXPECT_EQ(feed.ReadToEnd(), "0\r\n\r\n");
  feed.Reset();
  Publish(3);
  for (const char* piece : {"1", "2", "3", ""}) EXPECT_EQ(stream.ReadChunk(), piece);
  stream.Reset();
}

class Upgrades : public EveryModelTest {
 protected:
  struct Echo : Protocol {
    void OnOpen(Connection& connection) override { connection.output().Append("open\n"); }
    bool OnInput(Connection& connection) override {
      const std::optional<std::string> line = connection.input().TakeLine();
      if (line) connection.output().Append(*line + "\n");
      return line.has_value();
    }
  };

  Upgrades() {
    const Handler upgrade = [](const Request& request) {
      return Response::Upgrade(
          request, "echo", [] { return std::make_unique<Echo>(); },
          request.Query("public") ? Origins::kAnySite : Origins::kOwnSite);
    };
    site.router.Add("GET", "/echo", upgrade);
    site.router.AddBlocking("GET", "/echo-on-pool", pool, upgrade);
  }

  const std::string wish = "Connection: keep-alive, Upgrade\r\nUpgrade: other, Echo\r\n";
};

INSTANTIATE_TEST_SUITE_P(, Upgrades, EveryModelTest::All(), EveryWayTest::Name);

TEST_P(Upgrades, HandOverTheConnectionWithTheBytesAlreadyRead) {
  for (const char* path : {"/echo", "/echo-on-pool"}) {
    HttpClient client(port);
    ASSERT_EQ(
        client.Ask(Head("GET", "/hello") + Head("GET", path, wish) + "one\ntw").body,
        "hello");
    Reply reply = client.ReadHead();
    EXPECT_EQ(reply.status, 101);
    EXPECT_EQ(reply.fields["Upgrade"], "echo");
    EXPECT_EQ(reply.fields["Connection"], "Upgrade");
    EXPECT_FALSE(reply.fields.contains("Content-Length"));
    EXPECT_EQ(client.Read(9), "open\none\n");
    client.Send("o\n");
    EXPECT_EQ(client.ReadLine(), "two");
  }
}

TEST_P(Upgrades, ARequestThatDidNotAskGets426) {
  HttpClient client(port);
  for (const char* fields : {"", "Upgrade: echo\r\n", "Connection: upgrade\r\n",
                             "Connection: upgrade\r\nUpgrade: other\r\n"}) {
    Reply reply = client.Ask(Head("GET", "/echo", fields));
    EXPECT_EQ(reply.status, 426) << fields;
    EXPECT_EQ(reply.fields["Upgrade"], "echo");
  }
  EXPECT_EQ(Ask("GET /echo HTTP/1.0\r\n" + wish + "\r\n").status, 426);
}

TEST_P(Upgrades, AnotherSiteIsRefusedUnlessTheRouteAllowsIt) {
  const std::string foreign = wish + "Origin: http://other.example\r\n";
  EXPECT_EQ(Get("/echo", foreign).status, 403);
  EXPECT_EQ(Get("/echo?public", foreign).status, 101);
  EXPECT_EQ(Get("/echo", wish + "Origin: http://test\r\n").status, 101);
}

}  // namespace
}  // namespace web
