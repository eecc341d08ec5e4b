#include "timers_fixture.h"

namespace web {
namespace {

class Deadlines : public TimersFixture {
 protected:
  // Moves the clock on, and expires each timer on the way as the loop would.
  void Pass(Clock::duration time) {
    const TimePoint end = now_ + time;
    for (int count = 0; IsOpen(); ++count) {
      ASSERT_LT(count, 1000) << "NoteActivity() must move the deadline on";
      const std::optional<TimePoint> next = timers_->NextDeadline();
      if (!next || *next > end) break;
      now_ = std::max(now_, *next);
      ASSERT_EQ(timers_->PopExpired(now_), kSlot);
      timers_->OnExpired(*connection_, now_);
      Turn();
    }
    now_ = end;
  }

  testing::AssertionResult ClosesAfter(Clock::duration time) {
    Pass(time - 1ns);
    if (!IsOpen()) return testing::AssertionFailure() << "it was closed too early";
    Pass(1ns);
    if (IsOpen()) return testing::AssertionFailure() << "it is still open";
    return testing::AssertionSuccess();
  }

  // The kernel takes all of this at once, so the server sees no activity afterwards.
  void StartDownload() {
    connection_->output().Append(std::string(kDownload, 'x'));
    Turn();
    ASSERT_TRUE(connection_->output().empty());
    ASSERT_GT(Queued(SIOCOUTQ), 0);
  }

  // Reads in small steps until the server's kernel can tell.
  void ClientReadsALittle() {
    const int before = Queued(SIOCOUTQ);
    ASSERT_TRUE(Eventually([&] {
      char block[4096];
      recv(client_->fd(), block, sizeof block, MSG_DONTWAIT);
      return Queued(SIOCOUTQ) < before;
    }));
  }

  void AwaitDelivery() {
    ASSERT_TRUE(Eventually([&] {
      char block[65536];
      recv(client_->fd(), block, sizeof block, MSG_DONTWAIT);
      return Queued(SIOCOUTQ) == 0;
    }));
  }

  void AwaitPing() {
    const int before = pinger_->pings;
    Pass(60s);
    ASSERT_EQ(pinger_->pings, before + 1) << "an idle client is pinged first";
    AwaitDelivery();
  }

  static constexpr size_t kDownload = 380'000;
};

TEST_F(Deadlines, ASilentClientIsClosedAtTheIdleDeadline) {
  Turn();
  EXPECT_TRUE(ClosesAfter(60s));
}

TEST_F(Deadlines, InputStartsTheIdleTimeAgain) {
  Turn();
  for (int i = 0; i < 5; ++i) {
    Pass(59s);
    ASSERT_TRUE(IsOpen()) << "a timer may expire early: look at the deadline again";
    ClientSends();
  }
  EXPECT_TRUE(ClosesAfter(60s));
}

TEST_F(Deadlines, OutputStartsTheIdleTimeAgain) {
  Turn();
  Pass(59s);
  connection_->output().Append("x");
  Turn();
  AwaitDelivery();
  EXPECT_TRUE(ClosesAfter(60s));
}

TEST_F(Deadlines, AByteASecondDoesNotMoveTheHeaderDeadline) {
  for (int second = 0; second < 9; ++second) {
    connection_->StartHeaderClock();
    ClientSends();
    Pass(1s);
  }
  EXPECT_TRUE(ClosesAfter(1s));
}

TEST_F(Deadlines, AFinishedHeaderLeavesOnlyTheIdleDeadline) {
  connection_->StartHeaderClock();
  Turn();
  connection_->StopHeaderClock();
  EXPECT_TRUE(ClosesAfter(60s));
}

TEST_F(Deadlines, TheHeaderDeadlineHoldsWithTheIdleOneOff) {
  Use({.idle = 0s, .header = 10s});
  Turn();
  Pass(24h);
  connection_->StartHeaderClock();
  ClientSends();
  EXPECT_TRUE(ClosesAfter(10s));
}

TEST_F(Deadlines, ABodyGetsTheIdleTimeoutAndASecondForEach500Bytes) {
  connection_->StartBodyClock();
  Turn();
  Pass(45s);
  ClientSends(1500);
  EXPECT_TRUE(ClosesAfter(18s));
}

TEST_F(Deadlines, ASteadySlowBodyIsNeverClosed) {
  connection_->StartBodyClock();
  for (int i = 0; i < 100; ++i) {
    ClientSends(5000);
    Pass(10s);
    ASSERT_TRUE(IsOpen());
  }
}

TEST_F(Deadlines, APauseDoesNotCountAgainstABody) {
  connection_->StartBodyClock();
  Turn();
  Pass(20s);
  ClientSends(500);
  connection_->Pause();
  Pass(1h);
  connection_->Resume();
  Turn();
  EXPECT_TRUE(ClosesAfter(41s));
}

TEST_F(Deadlines, APausedClientThatDoesNotReadItsOutputIsClosed) {
  connection_->Pause();
  connection_->output().Append(std::string(4 * kDownload, 'x'));
  Turn();
  Pass(1h);
  EXPECT_FALSE(IsOpen());
}

TEST_F(Deadlines, WaitingForUsIsNotIdleness) {
  Turn();
  connection_->Pause();
  Pass(1h);
  ASSERT_TRUE(IsOpen());
  connection_->Resume();
  Turn();
  EXPECT_TRUE(ClosesAfter(60s));
}

TEST_F(Deadlines, ASilentLingererIsClosedSoonEvenWithTimeoutsOff) {
  Use({.idle = 0s, .header = 0s});
  connection_->Close();
  Turn();
  AwaitDelivery();
  EXPECT_TRUE(ClosesAfter(ConnectionTimers::kLingerIdle));
}

TEST_F(Deadlines, ATalkativeLingererIsClosedInTheEnd) {
  connection_->Close();
  Turn();
  for (auto left = ConnectionTimers::kLingerTotal; left > 1s; left -= 1s) {
    Pass(1s);
    ASSERT_TRUE(IsOpen());
    ClientSends();
  }
  EXPECT_TRUE(ClosesAfter(1s));
}

TEST_F(Deadlines, ASlowReaderIsNotIdle) {
  StartDownload();
  Pass(60s);
  ClientReadsALittle();
  ASSERT_GT(Queued(SIOCOUTQ), 0);
  Pass(60s);
  EXPECT_TRUE(IsOpen()) << "ask the kernel whether the client is still reading";
}

TEST_F(Deadlines, AReaderThatHasStalledIsClosed) {
  StartDownload();
  Pass(1h);
  EXPECT_FALSE(IsOpen()) << "unsent bytes count only if the client is reading them";
}

TEST_F(Deadlines, NeitherAPingNorADownloadExtendsTheHeaderDeadline) {
  pinger_->enabled = true;
  connection_->StartHeaderClock();
  StartDownload();
  EXPECT_TRUE(ClosesAfter(10s));
}

TEST_F(Deadlines, AnUnansweredPingGivesOneMorePeriod) {
  pinger_->enabled = true;
  Turn();
  AwaitPing();
  EXPECT_TRUE(ClosesAfter(60s));
  EXPECT_EQ(pinger_->pings, 1) << "our own ping is not a sign of life";
}

TEST_F(Deadlines, AClientThatAnswersEachPingStays) {
  pinger_->enabled = true;
  Turn();
  for (const auto delay : {0s, 1s, 59s, 0s}) {
    AwaitPing();
    Pass(delay);
    ClientSends();
  }
  EXPECT_TRUE(IsOpen());
}

TEST_F(Deadlines, AnAnsweredPingStaysAnsweredAfterADownload) {
  pinger_->enabled = true;
  Turn();
  AwaitPing();
  ClientSends();
  StartDownload();
  Pass(60s);
  AwaitDelivery();
  AwaitPing();
  EXPECT_TRUE(IsOpen());
}

TEST_F(Deadlines, AClosingConnectionIsNotPinged) {
  pinger_->enabled = true;
  connection_->Close();
  Turn();
  Pass(1h);
  EXPECT_FALSE(IsOpen());
  EXPECT_EQ(pinger_->pings, 0);
}

TEST_F(Deadlines, AConnectionThatHasGoneLeavesNoTimer) {
  Turn();
  timers_->Forget(kSlot);
  EXPECT_FALSE(timers_->NextDeadline()) << "it would expire for an empty slot";
}

TEST_F(Deadlines, TheNextClientInASlotInheritsNoPing) {
  pinger_->enabled = true;
  Turn();
  AwaitPing();
  timers_->Forget(kSlot);
  Open();
  pinger_->enabled = true;
  Turn();
  AwaitPing();
  EXPECT_TRUE(IsOpen());
}

}  // namespace
}  // namespace web
