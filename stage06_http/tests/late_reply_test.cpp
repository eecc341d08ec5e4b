// Replies that come later, and what becomes of the work of a client that has gone.
#include <atomic>
#include <deque>

#include "http/http_error.h"
#include "server_fixture.h"

namespace web {
namespace {

class LateReplies : public EveryModelTest {
 protected:
  // Notes the name that it sees in its request when it is destroyed.
  struct NamedSink : BodySink {
    NamedSink(const Request& opened, LateReplies& owner) : request(opened), test(owner) {}
    ~NamedSink() override {
      test.sink_saw_its_name = request.parameters.contains("name");
    }
    void Write(std::string_view /*piece*/) override { ++test.jobs; }
    Response Finish() override { return {}; }
    const Request& request;
    LateReplies& test;
  };

  LateReplies() {
    site.router.AddUpload("PUT", "/up/:name", pool, 9, [this](const Request& request) {
      return std::make_unique<NamedSink>(request, *this);
    });
    site.filters.emplace_back([this](const Request& request, Response& response) {
      if (!request.fields.Get("Stream-It")) return;
      response = Response::Stream("text/plain", [this](BodyStream& stream) {
        stream.Join(streams);
        if (streams_may_end) stream.End();
      });
    });
    site.router.AddLate("GET", "/late", [this](const Request&, LateReply reply) {
      const std::lock_guard lock(mutex_);
      waiting_.push_back(std::move(reply));
    });
    site.router.AddLate("GET", "/now", [](const Request& request, LateReply reply) {
      if (request.query == "throw") throw HttpError(409, "No.");
      reply.Send(Response::Text("first"));
      reply.Send(Response::Text("second"));
    });
    const Handler count = [this](auto&) {
      return Response::Text(std::to_string(++jobs));
    };
    site.router.Add("POST", "/checked", count).AddBlockingCheck(pool, [](Request&) {
      return std::nullopt;
    });
    site.router.AddBlocking("POST", "/job", pool, count)
        .AddCheck([this](Request& request) -> std::optional<Response> {
          request.Attach(ticket);
          return std::nullopt;
        });
  }

  void TearDown() override {
    pool_is_held = false;
    EveryModelTest::TearDown();
  }

  // Sends a request to /late, and returns the right to answer it.
  LateReply AskLate(HttpClient& client, const std::string& more = "") {
    client.Send(Head("GET", "/late") + more);
    std::optional<LateReply> reply;
    Eventually([&] {
      const std::lock_guard lock(mutex_);
      if (waiting_.empty()) return false;
      reply = std::move(waiting_.front());
      waiting_.pop_front();
      return true;
    });
    return std::move(reply.value());
  }

  void HoldThePool() {
    pool_is_held = true;
    pool.Submit([this] { Eventually([this] { return !pool_is_held; }); });
  }

  std::atomic<bool> pool_is_held = false;
  std::atomic<int> jobs = 0;
  std::atomic<bool> sink_saw_its_name = false;
  std::atomic<bool> streams_may_end = false;
  ConnectionGroup streams;
  const std::shared_ptr<int> ticket = std::make_shared<int>();

 private:
  std::mutex mutex_;
  std::deque<LateReply> waiting_;
};

INSTANTIATE_TEST_SUITE_P(, LateReplies, EveryModelTest::All(), EveryWayTest::Name);

TEST_P(LateReplies, AnyThreadMayAnswerAndRepliesStayInOrder) {
  HttpClient client(port);
  LateReply reply = AskLate(client, Head("GET", "/hello"));
  const std::stop_token gone = reply.client_gone();
  EXPECT_EQ(Get("/hello").body, "hello");
  reply.Send(Response::Text("late"));
  EXPECT_EQ(client.ReadReply().body, "late");
  EXPECT_EQ(client.ReadReply().body, "hello");
  EXPECT_FALSE(gone.stop_requested());
}

TEST_P(LateReplies, EachRequestGetsExactlyOneReply) {
  HttpClient client(port);
  EXPECT_EQ(client.Ask(Head("GET", "/now")).body, "first");
  client.Send(Head("GET", "/now?throw"));
  LateReply reply = AskLate(client);
  reply.Send(Response::Text("late"));
  EXPECT_EQ(client.ReadReply().status, 409);
  EXPECT_EQ(client.ReadReply().body, "late");
}

TEST_P(LateReplies, OneThatIsDestroyedOrOverwrittenUnansweredGives500) {
  HttpClient first(port);
  HttpClient second(port);
  {
    LateReply reply = AskLate(first);
    reply = AskLate(second);
    EXPECT_EQ(first.ReadReply().status, 500);
  }
  EXPECT_EQ(second.ReadReply().status, 500);
  EXPECT_TRUE(second.IsOpen());
}

TEST_P(LateReplies, LearnThatTheClientHasClosedOrReset) {
  for (const bool resets : {false, true}) {
    auto client = std::make_unique<HttpClient>(port);
    LateReply reply = AskLate(*client);
    std::atomic<bool> told = false;
    const std::stop_callback on_gone(reply.client_gone(), [&] { told = true; });
    EXPECT_FALSE(reply.IsClientGone());
    if (resets) client->Reset();
    client.reset();
    EXPECT_TRUE(Eventually([&] { return told.load(); })) << resets;
    EXPECT_TRUE(reply.IsClientGone());
  }
}

TEST_P(LateReplies, LearnOfACloseThatFollowsMoreInput) {
  auto client = std::make_unique<HttpClient>(port);
  const LateReply reply = AskLate(*client, "\r\n" + Head("GET", "/hello"));
  client.reset();
  EXPECT_TRUE(Eventually([&] { return reply.IsClientGone(); }));
}

TEST_P(LateReplies, AClientThatOnlyHalfClosesGetsItsWholeReply) {
  HttpClient client(port);
  LateReply reply = AskLate(client);
  client.ShutdownWrite();
  EXPECT_EQ(client.Read(9), "HTTP/1.1 ");
  EXPECT_FALSE(reply.IsClientGone());
  reply.Send(Response::Text("late"));
  EXPECT_THAT(client.ReadToEnd(), testing::MatchesRegex("200 OK\r\n.*\r\n\r\nlate"));
}

TEST_P(LateReplies, OneMayOutliveTheServer) {
  HttpClient client(port);
  LateReply reply = AskLate(client);
  server->Stop({});
  EXPECT_TRUE(reply.IsClientGone());
  server.reset();
  reply.Send(Response::Text("late"));
  EXPECT_EQ(client.ReadToEnd(), "");
}

TEST_P(LateReplies, AQueuedJobIsSkippedIfItsClientHasGoneButKeepsItsTicketUntilThen) {
  HoldThePool();
  HttpClient gone(port);
  gone.Send(Post("/job", "body"));
  gone.ShutdownWrite();
  ASSERT_EQ(gone.Read(9), "HTTP/1.1 ");  // So the job is in the queue.
  gone.Reset();
  HttpClient patient(port);
  patient.Send(Post("/job", "body"));
  patient.ShutdownWrite();
  // Two round trips on each loop: by then the reset has been handled.
  for (int turn = 0; turn < 4; ++turn) ASSERT_EQ(Get("/hello").status, 200);
  EXPECT_TRUE(Eventually([this] { return ticket.use_count() == 3; }));

  pool_is_held = false;
  EXPECT_EQ(patient.ReadReply().body, "1");
  EXPECT_TRUE(Eventually([this] { return ticket.use_count() == 1; }));
}

TEST_P(LateReplies, AReplyThatTheProbeHasBegunIsFinishedEvenIfTheBodyNeverComes) {
  HoldThePool();
  HttpClient client(port);
  client.Send(Head("POST", "/checked", "Expect: 100-continue\r\nContent-Length: 1\r\n"));
  client.ShutdownWrite();
  ASSERT_EQ(client.Read(9), "HTTP/1.1 ");
  pool_is_held = false;
  EXPECT_EQ(client.ReadLine(), "400 Bad Request");
}

TEST_P(LateReplies, TheRequestOutlivesASinkWhoseJobIsSkipped) {
  HttpClient client(port);
  const std::string fields = "Expect: 100-continue\r\nContent-Length: 1\r\n";
  ASSERT_EQ(client.Ask(Head("PUT", "/up/a", fields)).status, 100);
  HoldThePool();
  client.Send("a");
  client.ShutdownWrite();
  ASSERT_EQ(client.Read(9), "HTTP/1.1 ");  // So the job is in the queue.
  server->Stop({});
  pool_is_held = false;
  pool.Shutdown();
  EXPECT_EQ(jobs, 0);
  EXPECT_TRUE(sink_saw_its_name);
}

TEST_P(LateReplies, OneThatIsDroppedAddsNothingToAStreamThatTookItsPlace) {
  HttpClient client(port);
  ASSERT_EQ(client.Ask(Head("GET", "/now?throw", "Stream-It: yes\r\n")).status, 200);
  streams_may_end = true;
  streams.Post(BodyStream::Wake);
  EXPECT_EQ(client.Read(5), "0\r\n\r\n");
  EXPECT_TRUE(client.IsOpen());
}

TEST_P(LateReplies, ShutdownSkipsTheJobsThatAreStillQueued) {
  HoldThePool();
  HttpClient client(port);
  client.Send(Post("/job", "body"));
  ASSERT_TRUE(Eventually([this] { return ticket.use_count() == 2; }));
  server->Stop({});
  pool_is_held = false;
  pool.Shutdown();
  EXPECT_EQ(jobs, 0);
}

}  // namespace
}  // namespace web
