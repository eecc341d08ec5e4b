// The calls that let a protocol stream, notice a client that leaves, and hand over.
#include "reactor_fixture.h"

namespace web {
namespace {

using ProtocolCalls = ReactorFixture;

// Its first line makes it switch to Commands.
struct Switcher : Protocol {
  Switcher(Journal& shared, bool later) : journal(shared), from_a_task(later) {}
  bool OnInput(Connection& connection) override {
    if (!connection.input().TakeLine()) return false;
    const auto hand_over = [this](Connection& same) {
      same.output().Append("switched\n");
      same.SwitchProtocol(std::make_unique<Commands>(journal));
    };
    if (from_a_task) {
      connection.Pause();
      connection.handle().Post(hand_over);
    } else {
      hand_over(connection);
    }
    return false;
  }
  Journal& journal;
  bool from_a_task;
};

TEST_P(ProtocolCalls, TheNextProtocolGetsTheInputThatWasAlreadyRead) {
  for (const bool from_a_task : {false, true}) {
    Client client =
        Adopt(Ends::Local(), std::make_unique<Switcher>(journal_, from_a_task));
    client.Send("switch\nearly\n");
    client.ShutdownWrite();
    EXPECT_EQ(client.ReadToEnd(), "switched\nearly\n");
  }
  EXPECT_EQ(journal_.opened, 2);
}

// Answers its first line with 100 pieces, each one after the last has been sent.
struct Streamer : Protocol {
  static constexpr size_t kPiece = 50'000;
  bool OnInput(Connection& connection) override {
    const std::optional<std::string> line = connection.input().TakeLine();
    if (line == "stream") {
      pieces_left = 100;
      connection.Pause();
    } else if (line) {
      connection.output().Append(*line + "\n");
    }
    return line.has_value();
  }
  void OnOutputSent(Connection& connection) override {
    EXPECT_TRUE(connection.output().empty());
    if (pieces_left == 0) return connection.Resume();
    --pieces_left;
    connection.output().Append(std::string(kPiece, 'x'));
  }
  int pieces_left = 0;
};

TEST_P(ProtocolCalls, AStreamIsAskedForMoreAndTheNextRequestFollowsIt) {
  Client client = Adopt(Ends::Tcp(), std::make_unique<Streamer>());
  client.Send("stream\nnext\n");
  EXPECT_TRUE(client.Read(100 * Streamer::kPiece) ==
              std::string(100 * Streamer::kPiece, 'x'));
  EXPECT_EQ(client.ReadLine(), "next");
  EXPECT_TRUE(Echoes(client));
}

TEST_P(ProtocolCalls, APausedProtocolLearnsThatTheInputHasEnded) {
  struct Waiter : Commands {
    using Commands::Commands;
    void OnInputEnded(Connection& connection) override {
      connection.output().Append("ended\n");
      connection.Close();
    }
  };
  Client client = Adopt(Ends::Tcp(), std::make_unique<Waiter>(journal_));
  ASSERT_TRUE(Echoes(client, "pause"));
  client.Send("a later request\n");
  client.ShutdownWrite();
  EXPECT_EQ(client.ReadToEnd(), "ended\n");
}

INSTANTIATE_TEST_SUITE_P(, ProtocolCalls, testing::Combine(kModels, kTriggers),
                         ReactorFixture::Name);

}  // namespace
}  // namespace web
