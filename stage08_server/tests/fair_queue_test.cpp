// How clients share the hashing pool.
#include "server/accounts/support/fair_queue.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <random>
#include <thread>
#include <vector>

namespace web {
namespace {

// One worker, which is busy until Finish(), and room for six jobs.
class FairTurns : public testing::Test {
 protected:
  FairTurns() {
    pool_.Submit([this] {
      started_.set_value();
      released_.get_future().wait();
    });
    started_.get_future().wait();
  }

  // Each letter is one job, from the client of that name.
  void Submit(std::string_view clients) {
    for (const char client : clients) {
      queue_->Submit({client}, {[this, client] { ran += client; },
                                [this, client] { refused += client; }});
    }
  }
  void Finish() {
    released_.set_value();
    pool_.Shutdown();
  }

  std::string ran;
  std::string refused;

 private:
  std::promise<void> started_;
  std::promise<void> released_;
  ThreadPool pool_{1, 6};
  std::shared_ptr<FairQueue> queue_ = std::make_shared<FairQueue>(pool_);
};

TEST_F(FairTurns, ClientsTakeTurns) {
  Submit("aaabbc");
  Finish();
  EXPECT_EQ(ran, "abcaba");
}

TEST_F(FairTurns, AClientThatIsAloneMayUseAllTheRoom) {
  Submit("aaaaaaa");
  Finish();
  EXPECT_EQ(ran, "aaaaaa");
  EXPECT_EQ(refused, "a");
}

TEST_F(FairTurns, WhenFullTheClientWithTheMostJobsLosesOne) {
  Submit("aaaabbcd");
  Finish();
  EXPECT_EQ(ran, "abcdab");
  EXPECT_EQ(refused, "aa");
}

TEST_F(FairTurns, AmongEqualsTheNewcomerIsRefused) {
  Submit("abcdefg");
  Finish();
  EXPECT_EQ(refused, "g");
}

TEST(FairQueueUnderLoad, EveryJobIsRunOrRefusedExactlyOnce) {
  std::vector<std::atomic<int>> calls(4000);
  ThreadPool pool(2, 8);
  const auto queue = std::make_shared<FairQueue>(pool);
  std::vector<std::jthread> threads;
  for (size_t first = 0; first < 4; ++first) {
    threads.emplace_back([&, first] {
      std::mt19937 random(static_cast<unsigned>(first));
      for (size_t job = first; job < calls.size(); job += 4) {
        const auto count = [&calls, job] { ++calls[job]; };
        queue->Submit(std::to_string(random() % 5), {count, count});
      }
    });
  }
  threads.clear();
  pool.Shutdown();
  for (const std::atomic<int>& count : calls) ASSERT_EQ(count, 1);
}

TEST(ClientNetworks, AnIpv6ClientIsItsFirst64Bits) {
  EXPECT_EQ(ClientNetwork("2001:db8:0:1::5"), ClientNetwork("2001:DB8:0:1:a:b:c:d"));
  EXPECT_NE(ClientNetwork("2001:db8:0:1::5"), ClientNetwork("2001:db8:0:2::5"));
  EXPECT_EQ(ClientNetwork("fe80::1%eth0"), ClientNetwork("fe80::2%eth0"));
}

TEST(ClientNetworks, AnIpv4ClientIsItsWholeAddressOnEitherKindOfSocket) {
  EXPECT_EQ(ClientNetwork("192.0.2.1"), "192.0.2.1");
  EXPECT_EQ(ClientNetwork("::ffff:192.0.2.1"), "192.0.2.1");
}

}  // namespace
}  // namespace web
