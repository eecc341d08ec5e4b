// What a session counts towards the server's memory budget, and how it gives it back.
#include <atomic>

#include "server_fixture.h"

namespace web {
namespace {

// The smallest budget: 4 MiB.
class Budget : public ServerTest, public testing::WithParamInterface<Model> {
 protected:
  static constexpr size_t kClients = 12;
  static constexpr size_t kBody = 500'000;

  struct Sink : BodySink {
    void Write(std::string_view /*piece*/) override {}
    Response Finish() override { return Response::Text("stored"); }
  };

  void SetUp() override {
    site.router.AddUpload("POST", "/upload", pool, kBody + 1,
                          [](auto&) { return std::make_unique<Sink>(); });
    const Handler ignore = [](auto&) { return Response{}; };
    site.router.Add("POST", "/loop", ignore);
    site.router.AddBlocking("POST", "/job", pool, ignore);
    Start({.model = GetParam(), .threads = 1, .memory_budget = 1});
  }

  // Each client sends all but the last byte of a body.
  std::vector<HttpClient> SendBodies(const std::string& path) {
    std::string request = Post(path, std::string(kBody + 1, 'a'));
    request.pop_back();
    std::vector<HttpClient> clients;
    while (clients.size() < kClients) clients.emplace_back(port).Send(request);
    return clients;
  }

  bool SomeAreRefused(const std::string& path) {
    return Eventually([&] { return Log().find(path + " 503 ") != std::string::npos; });
  }

  static std::map<int, size_t> CountStatuses(std::vector<HttpClient>& clients) {
    std::map<int, size_t> counts;
    for (HttpClient& client : clients) ++counts[client.ReadReply().status];
    return counts;
  }
};

INSTANTIATE_TEST_SUITE_P(, Budget,
                         testing::Values(Model::kLoops, Model::kPool, Model::kProactor));

TEST_P(Budget, BodiesAndPiecesOfUploadsPastItGet503) {
  for (const char* path : {"/loop", "/upload"}) {
    std::vector<HttpClient> clients = SendBodies(path);
    ASSERT_TRUE(SomeAreRefused(path));
    EXPECT_EQ(Get("/hello").status, 200);
    for (HttpClient& client : clients) client.Send("a");
    std::map<int, size_t> counts = CountStatuses(clients);
    EXPECT_GT(counts[200], 0U) << path;
    EXPECT_EQ(counts[200] + counts[503], kClients) << path;
  }
}

TEST_P(Budget, QueuedJobsPastItGet503) {
  std::atomic<bool> released = false;
  pool.Submit([&] { Eventually([&] { return released.load(); }); });
  std::vector<HttpClient> clients;
  for (size_t count = 0; count < kClients; ++count) {
    clients.emplace_back(port).Send(Post("/job", std::string(kBody, 'a')));
  }
  EXPECT_TRUE(SomeAreRefused("/job"));
  released = true;
  std::map<int, size_t> counts = CountStatuses(clients);
  EXPECT_GT(counts[200], 0U);
  EXPECT_EQ(counts[200] + counts[503], kClients);
  pool.Shutdown();
}

}  // namespace
}  // namespace web
