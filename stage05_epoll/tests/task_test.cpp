#include "reactor_fixture.h"

namespace web {
namespace {

class Tasks : public ReactorFixture {
 protected:
  // Posts a task that sends a line.
  void PostLine(const ConnectionHandle& handle, const std::string& line = "task") {
    handle.Post([this, line, token = token_](Connection& connection) {
      ++ran_;
      connection.output().Append(line + "\n");
    });
  }

  // Whether every task has been destroyed, and none has run.
  bool IsDropped() {
    return Eventually([&] { return token_.use_count() == 1; }) && ran_ == 0;
  }

  std::atomic<int> ran_ = 0;
  const std::shared_ptr<int> token_ = std::make_shared<int>();  // Each task has a copy.
};

TEST_P(Tasks, WhatATaskQueuesIsSentWithNoEvent) {
  Client client = Adopt();
  PostLine(journal_.LastHandle());
  EXPECT_EQ(client.ReadLine(), "task") << "a task must be followed by a turn";
}

TEST_P(Tasks, TasksReachTheirOwnConnectionInOrder) {
  Client first = Adopt();
  const ConnectionHandle handle = journal_.LastHandle();
  Client second = Adopt();
  for (int i = 0; i < 50; ++i) PostLine(handle, std::to_string(i));
  for (int i = 0; i < 50; ++i) ASSERT_EQ(first.ReadLine(), std::to_string(i));
  EXPECT_TRUE(Echoes(second));
}

TEST_P(Tasks, ResumingAnswersWhatCameDuringThePause) {
  Client client = Adopt();
  ASSERT_TRUE(Echoes(client, "pause"));
  client.Send("waiting\n");
  client.ShutdownWrite();
  journal_.LastHandle().Post([](Connection& connection) {
    connection.output().Append("result\n");
    connection.Resume();
  });
  EXPECT_EQ(client.ReadToEnd(), "result\nwaiting\n");
}

TEST_P(Tasks, ATaskIsDroppedIfTheConnectionHasGone) {
  Adopt().Reset();
  ASSERT_TRUE(Closed(1));
  PostLine(journal_.LastHandle());
  EXPECT_TRUE(IsDropped());
}

TEST_P(Tasks, ANewClientWithTheSameSlotAndDescriptorGetsNoOldReply) {
  Adopt().Reset();
  ASSERT_TRUE(Closed(1));
  OnLoop([] {});  // The socket has been closed too.
  const ConnectionHandle old = journal_.LastHandle();
  const int old_fd = journal_.last_fd;

  Client newcomer = Adopt();
  ASSERT_EQ(journal_.LastHandle().slot, old.slot);
  ASSERT_EQ(journal_.last_fd, old_fd);
  PostLine(old, "for the old client");
  EXPECT_TRUE(IsDropped()) << "compare the generation";
  PostLine(journal_.LastHandle(), "for the new client");
  EXPECT_EQ(newcomer.ReadLine(), "for the new client");
}

TEST_P(Tasks, ATaskWaitsForTheTurnToEnd) {
  Client client = Adopt();
  client.Send("hold\n");
  ASSERT_TRUE(Eventually([&] { return journal_.held == 1; }));
  PostLine(journal_.LastHandle());
  if (workers_) OnLoop([] {});  // The loop has seen the task.
  EXPECT_EQ(ran_, 0) << "another thread has the connection";
  Release();
  EXPECT_EQ(client.Read(10), "hold\ntask\n");
}

TEST_P(Tasks, AWaitingTaskIsDroppedIfTheTurnClosesTheConnection) {
  Client client = Adopt();
  client.Send("hold, abort\n");
  ASSERT_TRUE(Eventually([&] { return journal_.held == 1; }));
  PostLine(journal_.LastHandle());
  if (workers_) OnLoop([] {});
  Release();
  EXPECT_TRUE(IsDropped());
}

TEST_P(Tasks, AThrowingTaskClosesOnlyItsConnection) {
  Client other = Adopt();
  Client client = Adopt();
  journal_.LastHandle().Post(
      [](Connection&) { throw std::runtime_error("thrown on purpose"); });
  EXPECT_EQ(client.ReadToEnd(), "");
  EXPECT_TRUE(Echoes(other));
}

INSTANTIATE_TEST_SUITE_P(, Tasks, testing::Combine(kModels, kTriggers),
                         ReactorFixture::Name);

}  // namespace
}  // namespace web
