#include "timers_fixture.h"

namespace web {
namespace {

using Scheduling = TimersFixture;

TEST_F(Scheduling, TheTimerExpiresForItsSlotAtTheIdleDeadline) {
  Turn();
  EXPECT_FALSE(timers_->PopExpired(kStart + 60s - 1ns));
  EXPECT_EQ(timers_->PopExpired(kStart + 60s), kSlot);
}

TEST_F(Scheduling, ANearerDeadlineBringsTheTimerForward) {
  Turn();
  now_ += 5s;
  connection_->StartHeaderClock();
  Turn();
  EXPECT_EQ(timers_->NextDeadline(), kStart + 15s);
}

TEST_F(Scheduling, TheIdleDeadlineMayBeTheNearerOne) {
  Use({.idle = 1s, .header = 10s});
  connection_->StartHeaderClock();
  Turn();
  EXPECT_EQ(timers_->NextDeadline(), kStart + 1s);
}

TEST_F(Scheduling, ActivityLeavesTheHeapAlone) {
  Turn();
  now_ += 30s;
  ClientSends();
  EXPECT_EQ(timers_->NextDeadline(), kStart + 60s) << "let it expire early, once";
}

TEST_F(Scheduling, ATimerThatHasExpiredIsSetAgain) {
  Turn();
  now_ += 30s;
  ClientSends();
  ASSERT_TRUE(timers_->PopExpired(kStart + 60s));
  Turn();
  EXPECT_EQ(timers_->NextDeadline(), kStart + 90s);
}

TEST_F(Scheduling, NoDeadlineMeansNoTimer) {
  Use({.idle = 0s, .header = 0s});
  connection_->StartHeaderClock();
  Turn();
  EXPECT_FALSE(timers_->NextDeadline());
}

}  // namespace
}  // namespace web
