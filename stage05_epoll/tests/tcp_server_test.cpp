// The whole server over TCP, in every model and with every pair of triggers.
#include "epoll/tcp_server.h"

#include <csignal>

#include "epoll/process.h"
#include "epoll/support/connection_group.h"
#include "fixtures.h"
#include "support/background.h"

namespace web {
namespace {

using namespace std::chrono_literals;

class TcpServerTest : public testing::TestWithParam<std::tuple<Model, Trigger, Trigger>> {
 protected:
  void SetUp() override {
    UniqueFd listener = Listen("127.0.0.1", 0);
    port_ = Address::OfSocket(listener.get()).port();
    const auto [model, listen_trigger, connection_trigger] = GetParam();
    server_.emplace(std::move(listener),
                    TcpOptions{.model = model,
                               .threads = 2,
                               .listen_trigger = listen_trigger,
                               .connection_trigger = connection_trigger});
    server_->Start([this] { return std::make_unique<Commands>(journal_); });
  }

  void TearDown() override {
    Background("the server must stop", [this] { server_.reset(); }).Result();
    EXPECT_EQ(journal_.closed, journal_.opened);
  }

  std::vector<Client> ConnectClients(int count) {
    std::vector<Client> clients;
    for (int i = 0; i < count; ++i) clients.emplace_back(port_);
    EXPECT_TRUE(Eventually([&] { return journal_.opened == count; }));
    return clients;
  }

  auto StartStop(Clock::duration grace) {
    return Background("Stop() must return once no connection is left",
                      [this, grace] { server_->Stop(grace); });
  }

  Journal journal_;
  uint16_t port_ = 0;
  std::optional<TcpServer> server_;
};

TEST_P(TcpServerTest, PipelinedLinesAreAnsweredInOrder) {
  std::string lines;
  for (int i = 0; i < 1000; ++i) lines += std::to_string(i) + "\n";
  Client client(port_);
  client.Send(lines);
  EXPECT_TRUE(client.Read(lines.size()) == lines);
}

TEST_P(TcpServerTest, AThousandClientsAtOnceEachGetTheirOwnReply) {
  RaiseDescriptorLimit();
  std::vector<Client> clients = ConnectClients(1000);
  for (Client& client : clients) client.Send(std::to_string(client.fd()) + "\n");
  for (Client& client : clients) {
    ASSERT_EQ(client.ReadLine(), std::to_string(client.fd()));
    client.Reset();
  }
  EXPECT_TRUE(Eventually([&] { return journal_.closed == 1000; }));
}

TEST_P(TcpServerTest, AHalfClosedClientGetsItsWholeReply) {
  Client client(port_);
  client.Send("big\n");
  client.ShutdownWrite();
  EXPECT_TRUE(client.ReadToEnd() == BigReply());
}

TEST_P(TcpServerTest, AClientThatNeverReadsIsHeldBackAndOthersAreServed) {
  Client greedy(port_);
  std::string requests;
  for (int i = 0; i < 1000; ++i) requests += "big\n";
  greedy.Send(requests);
  ASSERT_TRUE(Eventually([&] { return journal_.lines > 0; }));
  for (int i = 0; i < 4; ++i) {
    Client other(port_);
    EXPECT_TRUE(Echoes(other));
  }
  server_->Stop(0s);
  EXPECT_LT(journal_.lines, 10) << "take no request while the output is full";
}

TEST_P(TcpServerTest, TheLastReplySurvivesInputThatNobodyWants) {
  Client client(port_);
  EXPECT_TRUE(client.Send("bye\n" + BigReply())) << "linger, or the client gets a reset";
  EXPECT_EQ(client.ReadToEnd(), "bye\n");
  EXPECT_EQ(journal_.closed, 0);
  client.ShutdownWrite();
  EXPECT_TRUE(Eventually([&] { return journal_.closed == 1; }));
}

TEST_P(TcpServerTest, AClientThatLeavesMidDownloadIsCleanedUp) {
  Client client(port_);
  client.Send("big\n");
  client.Read(1);
  client.Reset();
  EXPECT_TRUE(Eventually([&] { return journal_.closed == 1; }));
}

TEST_P(TcpServerTest, AThrowingProtocolClosesOnlyItsConnection) {
  std::vector<Client> clients = ConnectClients(3);
  clients[0].Send("throw\n");
  EXPECT_EQ(clients[0].ReadToEnd(), "");
  EXPECT_TRUE(Echoes(clients[1]));
  EXPECT_TRUE(Echoes(clients[2]));
}

TEST_P(TcpServerTest, ATaskForAllReachesEachClientOnce) {
  std::vector<Client> clients = ConnectClients(20);
  std::atomic<int> told = 0;
  server_->PostToAll([&](Connection& connection) {
    connection.output().Append("news\n");
    ++told;
  });
  for (Client& client : clients) EXPECT_EQ(client.ReadLine(), "news");
  server_.reset();
  EXPECT_EQ(told, 20);
}

TEST_P(TcpServerTest, NoTaskRunsForAClientThatIsBeingClosed) {
  Client client(port_);
  client.Send("bye\n");
  ASSERT_EQ(client.ReadToEnd(), "bye\n");  // The server now lingers.
  std::atomic<int> told = 0;
  server_->PostToAll([&](Connection&) { ++told; });
  journal_.LastHandle().Post([&](Connection&) { ++told; });
  server_.reset();
  EXPECT_EQ(told, 0);
}

TEST_P(TcpServerTest, ATaskForAGroupReachesOnlyItsMembers) {
  std::vector<Client> clients;
  ConnectionGroup group;
  for (int i = 0; i < 9; ++i) {
    ASSERT_TRUE(Echoes(clients.emplace_back(port_)));
    if (i % 3 != 0) group.Add(journal_.LastHandle());
    if (i % 3 == 2) group.Remove(journal_.LastHandle());
  }
  group.Post([](Connection& member) { member.output().Append("group\n"); });
  server_->PostToAll([](Connection& anyone) { anyone.output().Append("all\n"); });
  for (int i = 0; i < 9; ++i) {
    EXPECT_EQ(clients[i].ReadLine(), i % 3 == 1 ? "group" : "all");
  }
}

TEST_P(TcpServerTest, AGroupDoesNotMistakeANewClientForAnOldMember) {
  ConnectionGroup group;
  std::vector<Client> clients = ConnectClients(2);
  const ConnectionHandle old = journal_.LastHandle();
  group.Add(old);
  for (Client& client : clients) client.Reset();
  ASSERT_TRUE(Eventually([&] { return journal_.closed == 2; }));
  for (Client& client : clients) ASSERT_TRUE(Echoes(client = Client(port_)));
  group.Post([](Connection& member) { member.Abort(); });
  server_->PostToAll([](Connection& anyone) { anyone.output().Append("all\n"); });
  for (Client& client : clients) EXPECT_EQ(client.ReadLine(), "all");
}

TEST_P(TcpServerTest, StopClosesIdleClientsAtOnceAndRefusesNewOnes) {
  std::vector<Client> clients = ConnectClients(3);
  StartStop(1h).Result();
  for (Client& client : clients) EXPECT_EQ(client.ReadToEnd(), "");
  EXPECT_ANY_THROW(Connect("127.0.0.1", port_));
}

TEST_P(TcpServerTest, StopLetsADownloadFinish) {
  std::vector<Client> clients = ConnectClients(3);
  clients[0].Send("big\n");
  ASSERT_TRUE(Eventually([&] { return journal_.lines == 1; }));
  auto stop = StartStop(1h);
  EXPECT_EQ(clients[2].ReadToEnd(), "");  // The shutdown has begun.
  EXPECT_TRUE(clients[0].ReadToEnd() == BigReply());
  clients.clear();
  stop.Result();
}

TEST_P(TcpServerTest, StopLetsABusyProtocolFinish) {
  std::vector<Client> clients = ConnectClients(3);
  ASSERT_TRUE(Echoes(clients[0], "busy"));
  auto stop = StartStop(1h);
  EXPECT_EQ(clients[2].ReadToEnd(), "");
  EXPECT_TRUE(Echoes(clients[0], "bye"));
  clients.clear();
  stop.Result();
}

TEST_P(TcpServerTest, StopAbortsAClientThatOutlastsTheGrace) {
  Client client(port_);
  ASSERT_TRUE(Echoes(client, "busy"));
  StartStop(5ms).Result();
  EXPECT_EQ(client.ReadToEnd(), "");
}

TEST_P(TcpServerTest, AHandleIsSafeAfterTheServerHasGone) {
  const std::vector<Client> clients = ConnectClients(1);
  const auto token = std::make_shared<int>(0);
  StartStop(0s).Result();
  journal_.LastHandle().Post([token](Connection&) { ++*token; });
  server_.reset();
  journal_.LastHandle().Post([token](Connection&) { ++*token; });
  EXPECT_EQ(token.use_count(), 1) << "both tasks must be destroyed";
  EXPECT_EQ(*token, 0);
}

INSTANTIATE_TEST_SUITE_P(, TcpServerTest, testing::Combine(kModels, kTriggers, kTriggers),
                         [](const auto& test) {
                           return NameOf(std::get<0>(test.param)) + "_" +
                                  NameOf(std::get<1>(test.param)) + "_" +
                                  NameOf(std::get<2>(test.param));
                         });

TEST(StopSignalTest, ASignalThatCameEarlyEndsTheWait) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(number, SIG_DFL);  // The tests may be running under nohup.
    // On a thread of its own, so that the other tests can still be interrupted.
    Background("Wait() must see a pending signal", [number] {
      const StopSignal stop_signal;
      ASSERT_EQ(raise(number), 0);
      stop_signal.Wait();
    }).Result();
  }
}

}  // namespace
}  // namespace web
