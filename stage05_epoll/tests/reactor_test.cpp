#include <map>

#include "reactor_fixture.h"

namespace web {
namespace {

// Each connection here has its input waiting and ends in its first turn, so nothing is
// ever re-armed.
class Models : public ReactorFixture {
 protected:
  // Sends back what has come, and closes.
  struct OneTurn : Protocol {
    explicit OneTurn(std::function<void(Connection&)> spy) : on_input(std::move(spy)) {}
    bool OnInput(Connection& connection) override {
      on_input(connection);
      connection.output().Append(connection.input().Peek());
      connection.CloseWithoutLingering();
      return false;
    }
    std::function<void(Connection&)> on_input;
  };

  // Read() and Write() each note the time. This clock tells which thread is asking.
  static TimePoint ThreadAsTime() { return TimePoint(Clock::duration(gettid())); }

  Models() { options_.now = ThreadAsTime; }

  Client Ask(std::function<void(Connection&)> spy = [](Connection&) {}) {
    Ends ends = Ends::Local();
    ends.client.Send("hello");
    return Adopt(std::move(ends), std::make_unique<OneTurn>(std::move(spy)));
  }

  std::string Who(TimePoint time) const {
    return time.time_since_epoch().count() == loop_thread_ ? "loop" : "worker";
  }
};

TEST_P(Models, ATurnReadsThenProcessesThenWrites) {
  EXPECT_EQ(Ask().ReadToEnd(), "hello");
}

TEST_P(Models, EachStepRunsOnTheThreadThatTheModelNames) {
  std::string steps;
  std::promise<std::string> all_steps;
  Client client = Ask([&](Connection& connection) {
    steps = Who(connection.received_at()) + " " + Who(ThreadAsTime());
    // The slice is dropped by whoever has sent it.
    const std::shared_ptr<void> note(
        nullptr, [&](void*) { all_steps.set_value(steps + " " + Who(ThreadAsTime())); });
    connection.output().Append(Slice{.memory = ">", .size = 1, .owner = note});
  });
  ASSERT_EQ(client.ReadToEnd(), ">hello");
  const std::map<Model, std::string> expected = {{Model::kLoops, "loop loop loop"},
                                                 {Model::kPool, "worker worker worker"},
                                                 {Model::kProactor, "loop worker loop"}};
  EXPECT_EQ(all_steps.get_future().get(), expected.at(options_.model))
      << "the threads of read, process and write";
}

TEST_P(Models, OnlyTheLoopDestroysAConnection) {
  std::atomic<pid_t> destroyer = 0;
  std::shared_ptr<void> note(nullptr, [&](void*) { destroyer = gettid(); });
  const Client client = Ask([note = std::move(note)](Connection&) {});
  ASSERT_TRUE(Eventually([&] { return destroyer != 0; }));
  EXPECT_EQ(destroyer, loop_thread_) << "a worker must end with GiveBack()";
}

TEST_P(Models, NothingElseGetsAConnectionDuringItsTurn) {
  std::atomic<bool> in_turn = false;
  std::atomic<bool> intruded = false;
  Client client = Ask([&](Connection&) {
    in_turn = true;
    const auto intrude = [&](Connection&) { intruded = intruded || in_turn; };
    reactor_->loop().Post([this, intrude] { reactor_->RunForEach(intrude); });
    if (workers_) OnLoop([] {});  // The loop has now seen that task.
    in_turn = false;
  });
  EXPECT_EQ(client.ReadToEnd(), "hello");
  OnLoop([] {});
  EXPECT_FALSE(intruded) << "call GiveBack() after the worker's last step";
}

INSTANTIATE_TEST_SUITE_P(, Models, testing::Combine(kModels, kTriggers),
                         ReactorFixture::Name);

// Counts bytes, and never answers.
struct Sink : Protocol {
  explicit Sink(std::atomic<size_t>& count) : total(count) {}
  bool OnInput(Connection& connection) override {
    total += connection.input().readable();
    connection.input().Consume(connection.input().readable());
    return false;
  }
  std::atomic<size_t>& total;
};

class Rearming : public ReactorFixture {
 protected:
  Client AdoptSink() {
    Client client = Adopt(Ends::Local(), std::make_unique<Sink>(swallowed_));
    EXPECT_TRUE(Eventually([&] { return timers_->updates > 0; }));
    return client;
  }

  std::atomic<size_t> swallowed_ = 0;
};

TEST_P(Rearming, EveryMessageStartsATurn) {
  Client client = Adopt();
  for (int i = 0; i < 20; ++i) ASSERT_TRUE(Echoes(client)) << "re-arm after every turn";
}

TEST_P(Rearming, TheTimersHearOfEveryTurn) {
  Client client = Adopt();
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(Echoes(client));
  EXPECT_TRUE(Eventually([&] { return timers_->updates >= 3; }));
  client.Reset();
  EXPECT_TRUE(Eventually([&] { return timers_->forgotten == 1; }));
}

TEST_P(Rearming, InputPastTheBudgetIsReadWithNoNewEvent) {
  Client client = AdoptSink();
  OnLoop([&] { client.Send(std::string(kFlood, 'x')); });
  EXPECT_TRUE(Eventually([&] { return swallowed_ == kFlood; }))
      << "under ET, a turn that stopped before EAGAIN must re-arm";
}

TEST_P(Rearming, InputIsNotLostWhenATaskFillsTheOutputInTheSameRound) {
  Client client = Adopt();
  ASSERT_TRUE(Echoes(client));
  const std::string filler(Connection::kOutputLimit, 'x');
  const int room = 1024 * 1024;  // So that one write sends it all.
  setsockopt(journal_.last_fd, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  OnLoop([&] {
    client.Send("next\n");
    reactor_->loop().Post([&] {
      reactor_->RunForEach([&](Connection& full) { full.output().Append(filler); });
    });
  });
  EXPECT_EQ(client.Read(filler.size() + 5).size(), filler.size() + 5)
      << "under ET, re-arm if left_input_unread()";
}

TEST_P(Rearming, AFloodDoesNotStarveTheNextClient) {
  struct Witness : Protocol {
    bool OnInput(Connection& connection) override {
      if (connection.input().TakeLine()) connection.output().Append(report());
      return false;
    }
    std::function<std::string()> report;
  };
  auto witness = std::make_unique<Witness>();
  witness->report = [this] { return swallowed_ < kFlood ? "in time\n" : "last\n"; };
  Client flooder = AdoptSink();
  Client polite = Adopt(Ends::Local(), std::move(witness));
  ASSERT_TRUE(Eventually([&] { return timers_->updates >= 2; }));
  OnLoop([&] {
    flooder.Send(std::string(kFlood, 'x'));
    polite.Send("me too\n");
  });
  EXPECT_EQ(polite.ReadLine(), "in time");
}

TEST_P(Rearming, OutputPastTheBudgetIsSentWithNoNewEvent) {
  Client client = Adopt(Ends::Tcp());
  client.Send("big\n");
  EXPECT_TRUE(GetsBigReply(client)) << "ask for EPOLLOUT, and under ET ask every turn";
}

TEST_P(Rearming, RequestsThatWaitedForRoomAreAnswered) {
  Client client = Adopt(Ends::Tcp());
  client.Send("big\nnext\n");
  ASSERT_TRUE(GetsBigReply(client));
  EXPECT_EQ(client.ReadLine(), "next");
  EXPECT_TRUE(Echoes(client)) << "ask for EPOLLIN again";
}

TEST_P(Rearming, AnIdleClientLetsTheLoopSleep) {
  Client client = Adopt();
  ASSERT_TRUE(Echoes(client));
  EXPECT_TRUE(LoopSleeps()) << "ask for EPOLLOUT only while there is output";
}

TEST_P(Rearming, APausedClientsInputLetsTheLoopSleep) {
  Client client = Adopt();
  ASSERT_TRUE(Echoes(client, "pause"));
  client.Send(std::string(3 * Buffer::kSpillSize, 'x'));
  EXPECT_TRUE(LoopSleeps()) << "ask for EPOLLIN only while we would read";
}

TEST_P(Rearming, AHalfClosedClientThatDoesNotReadLetsTheLoopSleep) {
  Client client = Adopt();
  client.Send("big\n");
  client.ShutdownWrite();
  ASSERT_TRUE(Eventually([&] { return journal_.lines == 1; }));
  EXPECT_TRUE(LoopSleeps()) << "the end of input stays readable for ever";
}

TEST_P(Rearming, APausedClientThatResetsIsClosed) {
  Client client = Adopt(Ends::Tcp());
  ASSERT_TRUE(Echoes(client, "pause"));
  client.Reset();
  EXPECT_TRUE(Closed(1)) << "stay in epoll even when asking for nothing";
}

TEST_P(Rearming, EpollIsSilentWhileATurnIsUnderWay) {
  Client client = Adopt();
  ASSERT_TRUE(Echoes(client));
  client.Send("hold\n");
  ASSERT_TRUE(Eventually([&] { return journal_.held == 1; }));
  client.Send("more\n");
  EXPECT_TRUE(LoopSleeps()) << "with workers, use EPOLLONESHOT";
  Release();
  EXPECT_EQ(client.Read(10), "hold\nmore\n");
}

INSTANTIATE_TEST_SUITE_P(, Rearming, testing::Combine(kModels, kTriggers),
                         ReactorFixture::Name);

}  // namespace
}  // namespace web
