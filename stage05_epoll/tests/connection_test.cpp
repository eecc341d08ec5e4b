// A TcpConnection knows nothing of epoll, so these tests call its steps by hand.
#include "fixtures.h"

namespace web {
namespace {

using namespace std::chrono_literals;
using Phase = TcpConnection::Phase;

class ConnectionTest : public testing::Test {
 protected:
  explicit ConnectionTest(Ends ends = Ends::Local())
      : client_(std::move(ends.client)),
        connection_(std::move(ends.server), "peer", std::make_unique<Commands>(journal_),
                    options_) {}

  void Turn() {
    connection_.Read();
    connection_.Process();
    connection_.Write();
  }
  size_t Unprocessed() { return connection_.input().readable(); }

  static inline TimePoint now_;
  TcpOptions options_{.connection_trigger = Trigger::kEdge, .now = [] { return now_; }};
  Journal journal_;
  Client client_;
  TcpConnection connection_;
};

using ConnectionRead = ConnectionTest;

TEST_F(ConnectionRead, NothingToReadIsNotAnError) {
  connection_.Read();
  EXPECT_EQ(connection_.phase(), Phase::kOpen) << "EAGAIN only means: not now";
  EXPECT_TRUE(connection_.WantsToRead());
}

TEST_F(ConnectionRead, UnderLevelTriggerOneReadIsEnough) {
  options_.connection_trigger = Trigger::kLevel;
  client_.Send(std::string(200'000, 'x'));
  connection_.Read();
  EXPECT_GE(Unprocessed(), Buffer::kSpillSize);  // Reading until EAGAIN is right too.
}

TEST_F(ConnectionRead, UnderLevelTriggerItNeverPassesTheBudget) {
  options_.connection_trigger = Trigger::kLevel;
  client_.Send(std::string(kFlood, 'x'));
  connection_.Read();
  EXPECT_LT(Unprocessed(), kFlood) << "if you read more than once, stop at kReadBudget";
}

TEST_F(ConnectionRead, UnderEdgeTriggerItReadsAllThatWaits) {
  const std::string bytes = RandomBytes(200'000);
  client_.Send(bytes);
  connection_.Read();
  EXPECT_TRUE(connection_.input().Peek() == bytes) << "no second event will come";
  EXPECT_FALSE(connection_.left_input_unread());
}

TEST_F(ConnectionRead, ItStopsAtTheBudgetAndSaysSo) {
  client_.Send(std::string(kFlood, 'x'));
  connection_.Read();
  EXPECT_GE(Unprocessed(), TcpConnection::kReadBudget);
  EXPECT_LT(Unprocessed(), kFlood) << "one client must not keep the thread";
  EXPECT_TRUE(connection_.left_input_unread());
  connection_.Read();
  EXPECT_EQ(Unprocessed(), kFlood) << "each turn has a new budget";
  EXPECT_FALSE(connection_.left_input_unread());
}

TEST_F(ConnectionRead, TheEndOfInputIsNotTheEndOfTheConnection) {
  client_.Send("last\n");
  client_.ShutdownWrite();
  connection_.Read();
  EXPECT_EQ(connection_.input().Peek(), "last\n");
  EXPECT_EQ(connection_.phase(), Phase::kOpen) << "the client may wait for its reply";
  EXPECT_FALSE(connection_.WantsToRead()) << "under ET, go on after a short read";
}

TEST_F(ConnectionRead, AResetFinishesTheConnection) {
  ASSERT_EQ(write(connection_.fd(), "x", 1), 1);  // Closing with this unread resets.
  client_.Reset();
  connection_.Read();
  EXPECT_EQ(connection_.phase(), Phase::kFinished);
}

TEST_F(ConnectionRead, APausedConnectionWithEnoughInputReadsNoMore) {
  client_.Send(std::string(TcpConnection::kPausedInputLimit, 'x'));
  connection_.Read();
  connection_.Pause();
  client_.Send("x");
  connection_.Read();
  EXPECT_EQ(Unprocessed(), TcpConnection::kPausedInputLimit)
      << "ask WantsToRead() before reading";
}

TEST_F(ConnectionRead, NothingIsReadWhileTheOutputIsFull) {
  client_.Send("x");
  connection_.output().Append(std::string(Connection::kOutputLimit - 1, 'x'));
  connection_.Read();
  EXPECT_EQ(Unprocessed(), 1u);
  client_.Send("x");
  connection_.output().Append("x");
  connection_.Read();
  EXPECT_EQ(Unprocessed(), 1u) << "not reading is the backpressure";
}

TEST_F(ConnectionRead, OnlyBytesCountAsActivity) {
  now_ += 1s;
  connection_.Read();
  EXPECT_LT(connection_.active_at(), now_);
  client_.Send("x");
  connection_.Read();
  EXPECT_EQ(connection_.active_at(), now_);
  EXPECT_EQ(connection_.received_at(), now_);
}

using ConnectionWrite = ConnectionTest;

TEST_F(ConnectionWrite, SendsAllThatFitsAndCountsIt) {
  for (int i = 0; i < 300; ++i) {  // More slices than one system call takes.
    connection_.output().Append(Slice{.memory = "x", .size = 1});
  }
  connection_.Write();
  ASSERT_FALSE(connection_.WantsToWrite());
  EXPECT_EQ(connection_.bytes_sent(), 300u);
  EXPECT_EQ(client_.Read(300), std::string(300, 'x'));
  EXPECT_EQ(connection_.phase(), Phase::kOpen);
}

TEST_F(ConnectionWrite, AFullSocketKeepsTheRestForLater) {
  connection_.output().Append(BigReply());
  std::string received;
  while (connection_.WantsToWrite()) {
    connection_.Write();
    ASSERT_EQ(connection_.phase(), Phase::kOpen) << "EAGAIN only means: not now";
    ASSERT_GT(connection_.bytes_sent(), received.size());
    received += client_.Read(connection_.bytes_sent() - received.size());
  }
  EXPECT_TRUE(received == BigReply());
}

TEST_F(ConnectionWrite, ItStopsAtTheBudget) {
  Ends ends = Ends::Tcp();  // Its buffers take several megabytes.
  TcpConnection roomy(std::move(ends.server), "peer", nullptr, options_);
  roomy.output().Append(BigReply());
  roomy.Write();
  EXPECT_GT(roomy.bytes_sent(), 0u);
  EXPECT_LT(roomy.bytes_sent(), 2 * TcpConnection::kWriteBudget)
      << "one client must not keep the thread";
}

TEST_F(ConnectionWrite, OnlyProgressCountsAsActivity) {
  connection_.output().Append(BigReply());
  now_ += 1s;
  for (int i = 0; i < 8; ++i) connection_.Write();
  EXPECT_EQ(connection_.active_at(), now_);
  now_ += 1s;
  connection_.Write();
  EXPECT_LT(connection_.active_at(), now_) << "the socket was full";
}

TEST_F(ConnectionWrite, AClientThatHasGoneFinishesTheConnection) {
  client_.Reset();
  connection_.output().Append("x");
  connection_.Write();
  EXPECT_EQ(connection_.phase(), Phase::kFinished);
}

TEST_F(ConnectionWrite, NothingIsSentAfterAbort) {
  connection_.output().Append("x");
  connection_.Abort();
  connection_.Write();
  EXPECT_EQ(connection_.bytes_sent(), 0u);
}

TEST_F(ConnectionWrite, ClosingWaitsForTheLastByte) {
  connection_.output().Append(BigReply());
  connection_.Close();
  for (int i = 0; i < 2; ++i) connection_.Write();
  EXPECT_EQ(connection_.phase(), Phase::kClosing);
}

TEST_F(ConnectionWrite, ClosingNeedsNoOutput) {
  connection_.CloseWithoutLingering();
  connection_.Write();
  EXPECT_EQ(connection_.phase(), Phase::kFinished);
}

TEST_F(ConnectionWrite, AfterTheLastByteItLingersUntilTheClientCloses) {
  client_.Send("bye\n");
  Turn();
  ASSERT_EQ(connection_.phase(), Phase::kLingering);
  EXPECT_EQ(client_.ReadToEnd(), "bye\n");
  client_.Send("too late\n");
  Turn();
  EXPECT_EQ(connection_.phase(), Phase::kLingering);
  EXPECT_EQ(Unprocessed(), 0u) << "late input is thrown away";
  EXPECT_EQ(journal_.lines, 1);
  client_.ShutdownWrite();
  Turn();
  EXPECT_EQ(connection_.phase(), Phase::kFinished);
}

TEST_F(ConnectionTest, ProcessingStopsWhileTheOutputIsFull) {
  client_.Send("big\nbig\nbig\n");
  Turn();
  Turn();
  EXPECT_EQ(journal_.lines, 1);
  EXPECT_FALSE(connection_.WantsToRead());
}

TEST_F(ConnectionTest, ProcessingStopsAtAPauseAndGoesOnAfterIt) {
  client_.Send("pause\nnext\n");
  Turn();
  EXPECT_EQ(journal_.lines, 1);
  connection_.Resume();
  Turn();
  EXPECT_EQ(client_.Read(11), "pause\nnext\n");
}

TEST_F(ConnectionTest, WhateverAProtocolThrowsFinishesTheConnection) {
  client_.Send("throw 42\n");
  EXPECT_NO_THROW(Turn());
  EXPECT_EQ(connection_.phase(), Phase::kFinished);
}

TEST_F(ConnectionTest, SmallPartsOfOpenFilesFillTheOutput) {
  const auto file = std::make_shared<int>();
  int queued = 0;
  for (; !connection_.IsOutputFull(); ++queued) {
    connection_.output().Append(Slice{.memory = "x", .size = 1, .owner = file});
  }
  EXPECT_EQ(queued, 4) << "each one keeps a descriptor or a mapping";
  connection_.Write();
  EXPECT_EQ(connection_.output().weight(), 0u);
}

TEST_F(ConnectionTest, OneByteOfACopyCountsAsTheWholeCopy) {
  const size_t size = Connection::kOutputLimit;
  connection_.output().Append(Slice{
      .memory = "x", .size = 1, .owner = std::make_shared<int>(), .copy_size = size});
  EXPECT_TRUE(connection_.IsOutputFull());
  EXPECT_GE(connection_.MemoryHeld(), size);
}

TEST_F(ConnectionTest, ShutdownLingersWhileTheKernelHasUnsentOutput) {
  Ends ends = Ends::Tcp();
  TcpConnection slow(std::move(ends.server), "peer", std::make_unique<Commands>(journal_),
                     options_);
  const std::string block(64 * 1024, 'x');
  while (send(slow.fd(), block.data(), block.size(), 0) > 0) continue;
  slow.BeginShutdown();
  slow.Write();
  EXPECT_EQ(slow.phase(), Phase::kLingering) << "a reset would discard that output";
}

TEST_F(ConnectionTest, AnIdleConnectionKeepsNoBuffer) {
  client_.Send("hello\n");
  Turn();
  EXPECT_EQ(connection_.input().capacity(), 0u);
}

}  // namespace
}  // namespace web
