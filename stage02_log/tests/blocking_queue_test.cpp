#include "log/blocking_queue.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

#include "support/background.h"

namespace web {

class QueueInternals : public testing::Test {
 protected:
  // Waits for the queue to be half full. Returns how often this thread went to sleep.
  long CountSleepsInWaitForMore() {
    std::unique_lock lock(queue.mutex_);
    rusage before{}, after{};
    getrusage(RUSAGE_THREAD, &before);
    queue.WaitForMore(lock, std::chrono::hours(1));
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_nvcsw - before.ru_nvcsw;
  }

  BlockingQueue<int> queue{200};

 public:
  static std::mutex& MutexOf(BlockingQueue<int>& other) { return other.mutex_; }
};

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Queue = BlockingQueue<int>;

auto StartPop(Queue& queue) {
  return Background("an item, or Close(), must wake a consumer",
                    [&queue] { return queue.Pop(); });
}

auto StartPush(Queue& queue, int item) {
  return Background("room, or Close(), must wake a producer",
                    [&queue, item] { return queue.Push(item); });
}

auto StartBatch(Queue& queue, std::chrono::milliseconds max_delay) {
  return Background(
      "the first item must wake PopBatch(); the batch then ends after "
      "max_delay, at half full, or at Close()",
      [&queue, max_delay] { return queue.PopBatch(max_delay); });
}

TEST(QueueTryPush, RefusesAtOnceWhenFull) {
  Queue queue(2);
  EXPECT_TRUE(queue.TryPush(1));
  EXPECT_TRUE(queue.TryPush(2));
  EXPECT_FALSE(queue.TryPush(3));
}

TEST(QueueTryPush, NeedsACapacity) { EXPECT_THROW(Queue(0), std::invalid_argument); }

TEST_F(QueueInternals, AConsumerThatCollectsABatchIsNotWokenForEachItem) {
  Background consumer("a half full queue must wake the consumer",
                      [this] { return CountSleepsInWaitForMore(); });
  for (int item = 0; item < 100; ++item) {
    queue.TryPush(item);
    std::this_thread::sleep_for(100us);  // Time for a woken consumer to sleep again.
  }
  EXPECT_LT(consumer.Result(), 20);
}

TEST(QueuePop, TakesTheOldestItemFirst) {
  Queue queue(3);
  for (const int item : {1, 2, 3}) queue.TryPush(item);
  for (const int item : {1, 2, 3}) EXPECT_EQ(StartPop(queue).Result(), item);
}

TEST(QueuePop, WaitsForAnItem) {
  Queue queue(1);
  auto consumer = StartPop(queue);
  EXPECT_TRUE(consumer.IsWaiting());
  queue.TryPush(7);
  EXPECT_EQ(consumer.Result(), 7);
}

TEST(QueuePop, EachWaitingConsumerGetsAnItem) {
  Queue queue(3);
  const auto start = [&queue] {
    return Background("no consumer may sleep while the queue has an item",
                      [&queue] { return queue.Pop().value_or(0); });
  };
  for (int round = 0; round < 5; ++round) {
    auto a = start(), b = start(), c = start();
    ASSERT_TRUE(c.IsWaiting());
    for (const int item : {1, 2, 4}) queue.TryPush(item);
    EXPECT_EQ(a.Result() + b.Result() + c.Result(), 7);
  }
}

TEST(QueuePop, MovesTheItemOut) {
  BlockingQueue<std::unique_ptr<int>> queue(1);
  queue.TryPush(std::make_unique<int>(7));
  EXPECT_THAT(queue.Pop(), testing::Optional(testing::Pointee(7)));
}

TEST(QueuePop, WaitsAgainIfAnotherConsumerWasQuicker) {
  Queue queue(2);
  for (int round = 0; round < 10; ++round) {
    auto woken = StartPop(queue);
    ASSERT_TRUE(woken.IsWaiting());
    auto quicker = Background("an item must wake a consumer", [&] {
      queue.TryPush(1);
      return queue.Pop();
    });
    std::this_thread::sleep_for(5ms);
    queue.TryPush(2);
    EXPECT_EQ(woken.Result().value_or(0) + quicker.Result().value_or(0), 3)
        << "look at the queue again after waking";
  }
}

TEST(QueuePush, AddsAtTheBack) {
  Queue queue(3);
  for (const int item : {1, 2, 3}) EXPECT_TRUE(StartPush(queue, item).Result());
  for (const int item : {1, 2, 3}) EXPECT_EQ(StartPop(queue).Result(), item);
}

TEST(QueuePush, WakesAConsumer) {
  Queue queue(4);
  auto consumer = StartPop(queue);
  EXPECT_TRUE(consumer.IsWaiting());
  queue.Push(7);
  EXPECT_EQ(consumer.Result(), 7);
}

TEST(QueuePush, WaitsForRoomAndDropsNothing) {
  Queue queue(1);
  queue.TryPush(1);
  auto producer = StartPush(queue, 2);
  EXPECT_TRUE(producer.IsWaiting()) << "the queue is full";
  EXPECT_EQ(queue.Pop(), 1);
  EXPECT_TRUE(producer.Result());
  EXPECT_EQ(StartPop(queue).Result(), 2);
}

TEST(QueuePush, WaitsAgainIfAnotherProducerWasQuicker) {
  Queue queue(1);
  for (int round = 0; round < 10; ++round) {
    queue.TryPush(1);
    auto woken = StartPush(queue, 2);
    ASSERT_TRUE(woken.IsWaiting());
    queue.Pop();
    if (queue.TryPush(3)) {
      EXPECT_TRUE(woken.IsWaiting()) << "look at the queue again after waking";
      EXPECT_EQ(queue.Pop(), 3);
    }
    EXPECT_EQ(StartPop(queue).Result(), 2);
  }
}

TEST(QueueClose, RefusesNewItems) {
  Queue queue(2);
  queue.Close();
  EXPECT_FALSE(queue.Push(1));
  EXPECT_FALSE(queue.TryPush(1));
  EXPECT_EQ(StartPop(queue).Result(), std::nullopt);
}

TEST(QueueClose, AProducerThatWasWaitingAddsNothing) {
  Queue queue(1);
  queue.Push(1);
  auto producer = StartPush(queue, 2);
  EXPECT_TRUE(producer.IsWaiting());
  queue.Close();
  EXPECT_EQ(queue.Pop(), 1);
  EXPECT_FALSE(producer.Result()) << "a closed queue refuses an item, even with room";
  EXPECT_EQ(StartPop(queue).Result(), std::nullopt);
}

TEST(QueueClose, WaitsForTheMutex) {
  Queue queue(1);
  // As a consumer holds it, between its test of closed_ and its wait().
  std::unique_lock lock(QueueInternals::MutexOf(queue));
  Background closer("the mutex is free again", [&queue] { queue.Close(); });
  EXPECT_TRUE(closer.IsWaiting()) << "hold mutex_ to set closed_, or a wake-up is lost";
  lock.unlock();
}

TEST(QueueClose, KeepsWhatIsQueued) {
  Queue queue(2);
  queue.Push(1);
  queue.Push(2);
  queue.Close();
  queue.Close();
  EXPECT_EQ(queue.Pop(), 1);
  EXPECT_EQ(queue.Pop(), 2);
  EXPECT_EQ(StartPop(queue).Result(), std::nullopt);
}

TEST(QueueClose, WakesEveryConsumer) {
  Queue queue(1);
  auto first = StartPop(queue);
  auto second = StartPop(queue);
  EXPECT_TRUE(first.IsWaiting() && second.IsWaiting());
  queue.Close();
  EXPECT_EQ(first.Result(), std::nullopt);
  EXPECT_EQ(second.Result(), std::nullopt);
}

TEST(QueueClose, WakesEveryProducer) {
  Queue queue(1);
  queue.Push(1);
  auto first = StartPush(queue, 2);
  auto second = StartPush(queue, 3);
  EXPECT_TRUE(first.IsWaiting() && second.IsWaiting());
  queue.Close();
  EXPECT_FALSE(first.Result());
  EXPECT_FALSE(second.Result());
}

TEST(QueueBatch, TakesEverythingAfterTheMaxDelay) {
  Queue queue(100);
  for (const int item : {1, 2, 3}) queue.Push(item);
  EXPECT_THAT(StartBatch(queue, 1ms).Result(), ElementsAre(1, 2, 3));
  queue.Close();
  EXPECT_THAT(StartBatch(queue, 1h).Result(), IsEmpty());
}

TEST(QueueBatch, WaitsForTheFirstItemHoweverLongItTakes) {
  Queue queue(100);
  auto consumer = StartBatch(queue, 1ms);
  EXPECT_TRUE(consumer.IsWaiting()) << "an empty batch would mean that the queue closed";
  queue.Push(1);
  EXPECT_THAT(consumer.Result(), ElementsAre(1));
}

TEST(QueueBatch, WaitsForMoreUntilTheQueueIsHalfFull) {
  Queue queue(4);
  queue.Push(1);
  auto consumer = StartBatch(queue, 1h);
  EXPECT_TRUE(consumer.IsWaiting());
  queue.Push(2);
  EXPECT_THAT(consumer.Result(), ElementsAre(1, 2));
}

TEST(QueueBatch, StopsWaitingWhenTheQueueCloses) {
  Queue queue(100);
  queue.Push(1);
  auto consumer = StartBatch(queue, 1h);
  EXPECT_TRUE(consumer.IsWaiting());
  queue.Close();
  EXPECT_THAT(consumer.Result(), ElementsAre(1));
}

TEST(QueueBatch, WakesForTheFirstItemOfTheNextBatchToo) {
  Queue queue(100);
  for (const int item : {1, 2}) {
    auto consumer = StartBatch(queue, 1ms);
    EXPECT_TRUE(consumer.IsWaiting());
    queue.Push(item);
    EXPECT_THAT(consumer.Result(), ElementsAre(item));
  }
}

TEST(QueueBatch, WakesEveryProducer) {
  Queue queue(2);
  queue.Push(1);
  queue.Push(2);
  auto first = StartPush(queue, 3);
  auto second = StartPush(queue, 4);
  EXPECT_TRUE(first.IsWaiting() && second.IsWaiting());
  EXPECT_THAT(StartBatch(queue, 1h).Result(), ElementsAre(1, 2));
  EXPECT_TRUE(first.Result() && second.Result());
}

// Producer p sends p * kEach, p * kEach + 1, and so on. Returns what each consumer got.
constexpr int kEach = 500;
std::vector<std::vector<int>> Exchange(size_t capacity, int producers, size_t consumers) {
  Queue queue(capacity);
  std::vector<std::vector<int>> received(consumers);
  std::vector<std::jthread> readers, writers;
  for (std::vector<int>& mine : received) {
    readers.emplace_back([&] {
      while (const std::optional<int> item = queue.Pop()) mine.push_back(*item);
    });
  }
  for (int p = 0; p < producers; ++p) {
    writers.emplace_back([&queue, p] {
      for (int i = p * kEach; i < (p + 1) * kEach; ++i) {
        if (i % 2 == 0 || !queue.TryPush(i)) queue.Push(i);
      }
    });
  }
  writers.clear();
  queue.Close();
  readers.clear();
  return received;
}

TEST(QueueProperty, LosesRepeatsAndReordersNothing) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const size_t capacity = size_t{1} << random() % 7;
    const int producers = 1 + static_cast<int>(random() % 4);
    const size_t consumers = 1 + random() % 4;
    Background exchange("no wake-up may be lost",
                        [&] { return Exchange(capacity, producers, consumers); });
    std::vector<int> all;
    for (const std::vector<int>& mine : exchange.Result()) {
      std::vector<int> last(producers, -1);
      for (const int item : mine) {
        ASSERT_LT(std::exchange(last.at(item / kEach), item), item) << "seed " << seed;
        all.push_back(item);
      }
    }
    std::vector<int> sent(static_cast<size_t>(producers) * kEach);
    std::iota(sent.begin(), sent.end(), 0);
    std::sort(all.begin(), all.end());
    ASSERT_EQ(all, sent) << "seed " << seed;
  }
}

}  // namespace
}  // namespace web
