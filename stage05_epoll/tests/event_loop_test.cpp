#include "epoll/event_loop.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <set>

#include "epoll/channel.h"
#include "support/background.h"
#include "support/eventually.h"
#include "support/socket_pair.h"

namespace web {
namespace {

using testing::ElementsAre;

void MakeReadable(const SocketPair& pair) {
  ASSERT_EQ(write(pair.theirs.get(), "x", 1), 1);
}

class EpollerTest : public testing::Test {
 protected:
  void Watch(uint32_t events) { epoller_.Add(pair_.ours.get(), events, &pair_); }
  size_t Ready() { return epoller_.Wait(0).size(); }

  Epoller epoller_;
  SocketPair pair_;
};

TEST_F(EpollerTest, ReturnsNothingWhenTheTimeRunsOut) {
  Watch(EPOLLIN);
  Background wait("Wait() must pass its timeout on",
                  [&] { return epoller_.Wait(1).size(); });
  EXPECT_EQ(wait.Result(), 0u);
}

TEST_F(EpollerTest, ReturnsOnlyWhatIsReadyWithItsPointer) {
  SocketPair silent;
  epoller_.Add(silent.ours.get(), EPOLLIN, &silent);
  Watch(EPOLLIN);
  MakeReadable(pair_);
  const auto ready = epoller_.Wait(0);
  ASSERT_EQ(ready.size(), 1u) << "the result is as long as epoll_wait() says";
  EXPECT_TRUE(ready[0].data.ptr == &pair_);
  EXPECT_TRUE(ready[0].events == EPOLLIN);
}

TEST_F(EpollerTest, WithNoTimeoutWaitsForAnEvent) {
  Watch(EPOLLIN);
  Background wait("an event must end the wait", [&] { return epoller_.Wait(-1).size(); });
  EXPECT_TRUE(wait.IsWaiting());
  MakeReadable(pair_);
  EXPECT_EQ(wait.Result(), 1u);
}

TEST_F(EpollerTest, LevelTriggerReportsUnreadInputEveryTime) {
  Watch(EPOLLIN);
  MakeReadable(pair_);
  EXPECT_EQ(Ready(), 1u);
  EXPECT_EQ(Ready(), 1u);
}

TEST_F(EpollerTest, EdgeTriggerReportsEachArrivalOnce) {
  Watch(EPOLLIN | EPOLLET);
  MakeReadable(pair_);
  EXPECT_EQ(Ready(), 1u);
  EXPECT_EQ(Ready(), 0u);
  MakeReadable(pair_);
  EXPECT_EQ(Ready(), 1u);
}

TEST_F(EpollerTest, OneShotIsSilentUntilRearmed) {
  Watch(EPOLLIN | EPOLLONESHOT);
  MakeReadable(pair_);
  EXPECT_EQ(Ready(), 1u);
  MakeReadable(pair_);
  EXPECT_EQ(Ready(), 0u);
  epoller_.Modify(pair_.ours.get(), EPOLLIN | EPOLLONESHOT, &pair_);
  EXPECT_EQ(Ready(), 1u);
}

TEST_F(EpollerTest, EventsThatDoNotFitComeWithTheNextWait) {
  std::vector<SocketPair> pairs(300);
  for (SocketPair& pair : pairs) epoller_.Add(pair.ours.get(), EPOLLOUT | EPOLLET, &pair);
  std::set<void*> seen;
  for (int round = 0; round < 2; ++round) {
    const auto ready = epoller_.Wait(0);
    ASSERT_LE(ready.size(), 256u) << "epoll_wait() takes a count of events, not of bytes";
    for (const epoll_event& event : ready) seen.insert(+event.data.ptr);
  }
  EXPECT_EQ(seen.size(), pairs.size());
}

TEST_F(EpollerTest, ASignalIsNotAnError) {
  const auto before = std::signal(SIGUSR1, [](int) {});
  const pthread_t waiter = pthread_self();
  std::atomic<bool> returned = false;
  {
    const Background pester("Wait() must return after a signal", [&] {
      Eventually([&] { return returned || pthread_kill(waiter, SIGUSR1) != 0; });
    });
    EXPECT_NO_THROW(EXPECT_EQ(epoller_.Wait(2000).size(), 0u)) << "EINTR means no events";
    returned = true;
  }
  std::signal(SIGUSR1, before);
}

}  // namespace

class EventLoopTest : public testing::Test {
 protected:
  int wakeup() const { return loop_.wakeup_.get(); }
  std::mutex& mutex() { return loop_.mutex_; }
  size_t queued() const { return loop_.posted_.size(); }

  // Runs the loop on another thread, with no timeout, until `done` holds.
  auto RunUntil(const std::function<bool()>& done) {
    return Background("a posted task must wake the loop", [this, done] {
      loop_.MoveToThisThread();
      while (!done()) loop_.RunOnce(-1);
    });
  }

  EventLoop loop_;
  SocketPair pair_;
  std::vector<std::string> calls_;
};

namespace {

TEST_F(EventLoopTest, EachReadyChannelGetsItsOwnEventsOnce) {
  const SocketPair other;
  const SocketPair silent;
  std::vector<uint32_t> reads;
  std::vector<uint32_t> writes;
  Channel reader(loop_, pair_.ours.get(), [&](uint32_t e) { reads.push_back(e); });
  Channel writer(loop_, other.ours.get(), [&](uint32_t e) { writes.push_back(e); });
  Channel idle(loop_, silent.ours.get(), [](uint32_t) { FAIL() << "it is not ready"; });
  reader.Watch(EPOLLIN);
  writer.Watch(EPOLLOUT);
  idle.Watch(EPOLLIN);
  MakeReadable(pair_);
  loop_.RunOnce(0);
  EXPECT_THAT(reads, ElementsAre(EPOLLIN));
  EXPECT_THAT(writes, ElementsAre(EPOLLOUT));
}

TEST_F(EventLoopTest, ADestroyedChannelLeavesEpollThoughItsSocketIsOpen) {
  Channel(loop_, pair_.ours.get(), [](uint32_t) {}).Watch(EPOLLOUT);
  EXPECT_TRUE(loop_.epoller().Wait(0).empty());
}

TEST_F(EventLoopTest, RearmRepeatsAnEdgeAndWatchDoesNot) {
  int calls = 0;
  Channel channel(loop_, pair_.ours.get(), [&](uint32_t) { ++calls; });
  for (int i = 0; i < 2; ++i) {
    channel.Watch(EPOLLOUT | EPOLLET);
    loop_.RunOnce(0);
  }
  EXPECT_EQ(calls, 1);
  channel.Rearm(EPOLLOUT | EPOLLET);
  loop_.RunOnce(0);
  EXPECT_EQ(calls, 2);
}

TEST_F(EventLoopTest, TasksRunLaterOnceAndInOrder) {
  for (const char* name : {"a", "b", "c"}) {
    loop_.Post([this, name] { calls_.push_back(name); });
  }
  EXPECT_TRUE(calls_.empty()) << "Post() only queues";
  loop_.RunOnce(0);
  loop_.Post([&] { calls_.push_back("d"); });
  loop_.RunOnce(0);
  EXPECT_THAT(calls_, ElementsAre("a", "b", "c", "d"));
}

TEST_F(EventLoopTest, TasksRunAfterTheWholeBatchOfEvents) {
  loop_.Post([&] { calls_.push_back("task"); });  // So the wake-up is first in the batch.
  Channel channel(loop_, pair_.ours.get(), [&](uint32_t) { calls_.push_back("event"); });
  channel.Watch(EPOLLOUT);
  loop_.RunOnce(0);
  EXPECT_THAT(calls_, ElementsAre("event", "task"))
      << "a task may destroy a Channel that the batch still points to";
}

TEST_F(EventLoopTest, TheWakeUpIsClearedSoThatTheLoopCanSleep) {
  loop_.Post([] {});
  loop_.RunOnce(0);
  EXPECT_TRUE(loop_.epoller().Wait(0).empty()) << "read the eventfd";
}

// We stop the loop inside its read of the eventfd, and look at the queue at that moment.
TEST_F(EventLoopTest, TheWakeUpIsClearedBeforeTheTasksAreTaken) {
  std::atomic<pid_t> thread = 0;
  Channel trap(loop_, pair_.ours.get(), [&](uint32_t) {
    eventfd_t count = 0;
    eventfd_read(wakeup(), &count);
    fcntl(wakeup(), F_SETFL, 0);  // Now the next read blocks.
    thread = gettid();
  });
  trap.Watch(EPOLLOUT);
  loop_.Post([] {});
  std::atomic<bool> returned = false;
  Background round("RunPosted() must read the eventfd only once", [&] {
    loop_.MoveToThisThread();
    loop_.RunOnce(0);
    returned = true;
  });
  EXPECT_TRUE(Eventually([&] {
    std::string stat;
    std::getline(std::ifstream(fmt::format("/proc/self/task/{}/stat", thread.load())),
                 stat);
    return returned || stat.find(") S ") != std::string::npos;
  }));
  // To clear and to take under one lock is right too.
  if (const std::unique_lock lock(mutex(), std::try_to_lock); lock) {
    EXPECT_EQ(queued(), 1u) << "clear the eventfd before you take the tasks, or you may "
                               "clear the wake-up of a task that you have not taken";
  }
  eventfd_write(wakeup(), 1);
  round.Result();
}

TEST_F(EventLoopTest, ATaskIsQueuedBeforeTheLoopIsWoken) {
  std::unique_lock lock(mutex());
  Background post("Post() must return", [&] { loop_.Post([] {}); });
  EXPECT_TRUE(post.IsWaiting()) << "lock mutex_ to add to posted_";
  EXPECT_TRUE(loop_.epoller().Wait(0).empty())
      << "if you wake the loop first, it may find no task and sleep again";
  lock.unlock();
  post.Result();
}

TEST_F(EventLoopTest, PostWakesASleepingLoop) {
  bool ran = false;
  auto running = RunUntil([&] { return ran; });
  EXPECT_TRUE(running.IsWaiting());
  loop_.Post([&] { ran = true; });
  running.Result();
}

TEST_F(EventLoopTest, ATaskMayPostAnother) {
  bool ran = false;
  loop_.Post([&] { loop_.Post([&] { ran = true; }); });
  RunUntil([&] { return ran; }).Result();
}

TEST_F(EventLoopTest, ATaskThatPostsItselfDoesNotKeepEventsWaiting) {
  int runs = 0;
  std::function<void()> again = [&] {
    if (++runs < 100) loop_.Post(again);
  };
  loop_.Post(again);
  RunUntil([&] { return runs > 0; }).Result();
  EXPECT_EQ(runs, 1) << "what a task posts belongs to the next round";
}

TEST_F(EventLoopTest, AThrowingTaskDoesNotLoseTheNext) {
  loop_.Post([] { throw std::runtime_error("thrown on purpose"); });
  loop_.Post([&] { calls_.push_back("next"); });
  loop_.RunOnce(0);
  EXPECT_THAT(calls_, ElementsAre("next"));
}

TEST(EventLoopDeathTest, UseFromAnotherThreadEndsTheProgram) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const EventLoop loop;
  EXPECT_DEATH(std::thread([&] { loop.AssertOnLoopThread(); }).join(), "another thread");
}

TEST_F(EventLoopTest, NoWakeUpIsLostAmongManyThreads) {
  constexpr int kThreads = 4;
  constexpr int kEach = 5000;
  int ran = 0;  // Only the loop's thread touches it.
  auto running = RunUntil([&] { return ran == kThreads * kEach; });
  std::vector<std::jthread> posters;
  for (int i = 0; i < kThreads; ++i) {
    posters.emplace_back([&] {
      for (int n = 0; n < kEach; ++n) loop_.Post([&] { ++ran; });
    });
  }
  running.Result();
}

}  // namespace
}  // namespace web
