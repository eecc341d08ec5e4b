// A server that is short of memory closes some connections, and goes on serving.
#include <cstdlib>
#include <new>

#include "epoll/tcp_server.h"
#include "reactor_fixture.h"

namespace {

// When this counts down to 0, one allocation of the server's threads fails.
std::atomic<int> allocations_until_failure = 0;
thread_local bool is_test_thread = false;

void* Allocate(size_t size) noexcept {
  const bool fails = !is_test_thread && allocations_until_failure > 0 &&
                     --allocations_until_failure == 0;
  return fails ? nullptr : std::malloc(std::max<size_t>(size, 1));
}

}  // namespace

// A program may replace these. They are not inlined, so that the compiler sees each `new`
// paired with a `delete`.
[[gnu::noinline]] void* operator new(size_t size) {
  if (void* memory = Allocate(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t&) noexcept {
  return Allocate(size);
}
[[gnu::noinline]] void* operator new[](size_t size) { return operator new(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete[](void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, size_t) noexcept {
  std::free(memory);
}

namespace web {
namespace {

constexpr size_t kMiB = size_t{1024} * 1024;

// The line "N" makes it claim N bytes.
struct Holder : Protocol {
  bool OnInput(Connection& connection) override {
    const std::optional<std::string> line = connection.input().TakeLine();
    if (!line) return false;
    held = std::stoul(*line);
    connection.output().Append(*line + "\n");
    return true;
  }
  size_t MemoryHeld() const override { return held; }
  void OnOverBudget(Connection& connection) override {
    held = 0;
    connection.output().Append("refused\n");
  }
  size_t held = 0;
};

class MemoryBudget : public ReactorFixture {
 protected:
  MemoryBudget() { options_.memory_budget = 8 * kMiB; }

  Client Holding(size_t bytes) {
    Client client = Adopt(Ends::Local(), std::make_unique<Holder>());
    EXPECT_TRUE(Echoes(client, std::to_string(bytes)));
    return client;
  }
};

TEST_P(MemoryBudget, TheLargestIsRefusedAndTheOthersStay) {
  Client small = Holding(100);
  Client largest = Holding(5 * kMiB);
  Client first = Holding(2 * kMiB);
  Client second = Holding(2 * kMiB);
  EXPECT_EQ(largest.ReadToEnd(), "refused\n");
  for (Client* client : {&small, &first, &second}) EXPECT_TRUE(Echoes(*client, "0"));
}

TEST_P(MemoryBudget, MemoryThatWasGivenBackNoLongerCounts) {
  for (int i = 0; i < 5; ++i) {
    Client client = Holding(7 * kMiB);
    ASSERT_TRUE(Echoes(client, std::to_string(7 * kMiB)));
    client.Reset();
    ASSERT_TRUE(Eventually([&] { return timers_->forgotten == i + 1; }));
  }
}

TEST_P(MemoryBudget, AConnectionThatHasFreedItsMemorySinceItsLastTurnStays) {
  auto protocol = std::make_unique<Holder>();
  Holder& holder = *protocol;
  Client freed = Adopt(Ends::Local(), std::move(protocol));
  ASSERT_TRUE(Eventually([&] { return timers_->updates == 1; }));
  ASSERT_TRUE(Echoes(freed, std::to_string(7 * kMiB)));
  ASSERT_TRUE(Eventually([&] { return timers_->updates == 2; }));
  OnLoop([&] { holder.held = 0; });
  Client other = Holding(2 * kMiB);
  ASSERT_TRUE(Echoes(other, "0"));
  EXPECT_TRUE(Echoes(freed, "0"));
}

TEST_P(MemoryBudget, UnfinishedMessagesCount) {
  std::vector<Client> clients;
  for (int i = 0; i < 100; ++i) {
    clients.push_back(Adopt());
    clients.back().Send(std::string(200'000, 'x'));
  }
  const auto is_closed = [](const Client& client) {
    char byte = 0;
    return recv(client.fd(), &byte, 1, MSG_DONTWAIT) == 0;
  };
  EXPECT_TRUE(
      Eventually([&] { return std::ranges::count_if(clients, is_closed) >= 58; }));
  Client polite = Adopt();
  EXPECT_TRUE(Echoes(polite));
}

INSTANTIATE_TEST_SUITE_P(, MemoryBudget, testing::Combine(kModels, kTriggers),
                         ReactorFixture::Name);

using FailedAllocation = testing::TestWithParam<Model>;

// Fails the first allocation, then the second, and so on, until none is left to fail.
TEST_P(FailedAllocation, CostsOnlyOneConnectionWhereverItHappens) {
  is_test_thread = true;
  for (int nth = 1;; ++nth) {
    Journal journal;
    UniqueFd listener = Listen("127.0.0.1", 0);
    const uint16_t port = Address::OfSocket(listener.get()).port();
    TcpServer server(std::move(listener), {.model = GetParam(), .threads = 2});
    server.Start([&] { return std::make_unique<Commands>(journal); });

    allocations_until_failure = nth;
    Client first(port);
    Client second(port);  // In the loops model, it goes to the other loop.
    const int served = int{Echoes(first)} + int{Echoes(second)};
    const bool has_failed = allocations_until_failure.exchange(0) <= 0;

    EXPECT_GE(served, 1) << "allocation " << nth;
    Client later(port);
    EXPECT_TRUE(Echoes(later)) << "allocation " << nth;
    Background("Stop() must return", [&] { server.Stop({}); }).Result();
    EXPECT_GE(journal.closed, journal.opened);
    if (!has_failed) {
      EXPECT_GT(nth, 10) << "the test must reach the server's allocations";
      break;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, FailedAllocation, kModels,
                         [](const auto& test) { return NameOf(test.param); });

}  // namespace
}  // namespace web
