#include "threadpool/thread_pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <atomic>
#include <fstream>
#include <latch>
#include <random>

#include "support/background.h"
#include "support/eventually.h"

namespace web {
namespace {

using testing::HasSubstr;

// Destroying a pool calls Shutdown(), which the PoolRuns tests must do without. So their
// pools, and whatever their tasks refer to, last until the program ends.
template <typename T, typename... Args>
T& Immortal(Args... args) {
  static auto* const all = new std::deque<T>;
  return all->emplace_back(args...);
}

// Holds up every task that passes it, until it opens.
struct Gate {
  void Pass() {
    ++arrived;
    open.wait();
  }
  bool Holds(int tasks) {
    return Eventually([&] { return arrived == tasks; });
  }

  std::atomic<int> arrived = 0;
  std::latch open{1};
};

auto StartShutdown(ThreadPool& pool) {
  return Background("Shutdown() must wake the workers, and they must then end",
                    [&pool] { pool.Shutdown(); });
}

// Runs `task`, which must fail, and returns what that logged.
std::string LogOfFailing(Task task) {
  testing::internal::CaptureStderr();
  EXPECT_FALSE(RunAndCatch(task));
  return testing::internal::GetCapturedStderr();
}

TEST(TaskTest, OwnsACaptureThatCannotBeCopied) {
  int seen = 0;
  Task task = [&seen, owned = std::make_unique<int>(7)] { seen = *owned; };
  Task moved = std::move(task);
  moved();
  EXPECT_EQ(seen, 7);
}

TEST(RunAndCatch, RunsTheTaskOnce) {
  int runs = 0;
  Task task = [&] { ++runs; };
  EXPECT_TRUE(RunAndCatch(task));
  EXPECT_EQ(runs, 1);
}

TEST(RunAndCatch, LogsWhatAnExceptionSays) {
  EXPECT_THAT(LogOfFailing([] { throw std::logic_error("out of {ink}"); }),
              HasSubstr("out of {ink}"));
}

TEST(RunAndCatch, CatchesWhatIsNotAnException) {
  EXPECT_THAT(LogOfFailing([] { throw 42; }), HasSubstr("ERROR"));
}

TEST(PoolRuns, RunsAsManyTasksAtOnceAsItHasWorkersAndNoMore) {
  auto& pool = Immortal<ThreadPool>(3, 10);
  auto& gate = Immortal<Gate>();
  for (int i = 0; i < 4; ++i) pool.Submit([&] { gate.Pass(); });
  EXPECT_TRUE(gate.Holds(3)) << gate.arrived << " tasks run on 3 workers";
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_EQ(gate.arrived, 3) << "the fourth task must wait for a worker";
  gate.open.count_down();
  EXPECT_TRUE(gate.Holds(4));
}

TEST(PoolRuns, OneWorkerRunsTaskAfterTaskOldestFirst) {
  auto& pool = Immortal<ThreadPool>(1, 100);
  auto& next = Immortal<std::atomic<int>>(0);
  for (int i = 0; i < 100; ++i) pool.Submit([&next, i] { next += next == i; });
  EXPECT_TRUE(Eventually([&] { return next == 100; })) << "stopped at task " << next;
}

TEST(PoolRuns, AWorkerSurvivesATaskThatThrows) {
  auto& pool = Immortal<ThreadPool>(1, 10);
  auto& ran = Immortal<std::atomic<bool>>(false);
  pool.Submit([] { throw std::runtime_error("thrown on purpose by a test"); });
  pool.Submit([&] { ran = true; });
  EXPECT_TRUE(Eventually([&] { return ran.load(); }));
}

TEST(PoolRuns, FreesWhatATaskCapturedBeforeItWaitsForTheNext) {
  auto captured = std::make_shared<int>();
  const std::weak_ptr<int> watch = captured;
  Immortal<ThreadPool>(1, 10).Submit([captured = std::move(captured)] {});
  EXPECT_TRUE(Eventually([&] { return watch.expired(); }))
      << "a captured socket would stay open";
}

TEST(PoolRuns, AFullQueueRefusesTrySubmitAndHoldsUpSubmit) {
  auto& pool = Immortal<ThreadPool>(1, 1);
  auto& gate = Immortal<Gate>();
  pool.Submit([&] { gate.Pass(); });
  ASSERT_TRUE(gate.Holds(1));
  EXPECT_TRUE(pool.TrySubmit([] {}));
  EXPECT_FALSE(pool.TrySubmit([] {}));
  Background submit("a worker makes room", [&] { return pool.Submit([] {}); });
  EXPECT_TRUE(submit.IsWaiting());
  gate.open.count_down();
  EXPECT_TRUE(submit.Result());
}

TEST(PoolShutdown, WaitsForTheRunningTaskAndForAllThatAreQueued) {
  Gate gate;
  ThreadPool pool(2, 10);
  for (int i = 0; i < 10; ++i) pool.Submit([&] { gate.Pass(); });
  auto shutdown = StartShutdown(pool);
  EXPECT_TRUE(shutdown.IsWaiting()) << "join the workers; do not detach them";
  gate.open.count_down();
  shutdown.Result();
  EXPECT_EQ(gate.arrived, 10);
}

TEST(PoolShutdown, RefusesLaterTasks) {
  ThreadPool pool(4, 10);
  StartShutdown(pool).Result();
  EXPECT_FALSE(pool.Submit([] {}));
  EXPECT_FALSE(pool.TrySubmit([] {}));
}

TEST(PoolShutdown, MayBeCalledTwice) {
  ThreadPool pool(2, 10);
  StartShutdown(pool).Result();
  EXPECT_NO_THROW(StartShutdown(pool).Result());
}

TEST(PoolShutdown, HappensInTheDestructor) {
  std::atomic<int> ran = 0;
  Background("the destructor must end the workers", [&] {
    ThreadPool pool(2, 100);
    for (int i = 0; i < 100; ++i) pool.Submit([&] { ++ran; });
  }).Result();
  EXPECT_EQ(ran, 100);
}

// Leaves this process the address space for a few more threads, and no more.
void AllowFewThreads() {
  constexpr size_t kStack = size_t{256} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStack);
  pthread_setattr_default_np(&attributes);
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * getpagesize() + 3 * kStack + kStack / 2;
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
}

TEST(PoolShutdown, StopsTheFirstWorkersIfALaterOneCannotStart) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto start_too_many = [] {
    alarm(20);
    AllowFewThreads();
    try {
      const ThreadPool pool(100, 1);
    } catch (const std::system_error&) {
      std::_Exit(0);
    }
  };
  EXPECT_EXIT(start_too_many(), testing::ExitedWithCode(0), "")
      << "destroying a thread that was not joined ends the process";
}

TEST(PoolSize, NeedsAWorkerAndAQueue) {
  EXPECT_THROW(ThreadPool(0, 1), std::invalid_argument);
  EXPECT_THROW(ThreadPool(1, 0), std::invalid_argument);
}

TEST(PoolProperty, RunsEachAcceptedTaskOnceAndNoRefusedOne) {
  constexpr size_t kTasks = 1500, kSubmitters = 3;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const size_t workers = 1 + random() % 4;
    const size_t queue_size = size_t{1} << random() % 7;
    const size_t shut_down_at = random() % kTasks;  // While the others still submit.
    std::vector<int> accepted(kTasks), runs(kTasks);
    Background("no wake-up may be lost", [&] {
      ThreadPool pool(workers, queue_size);
      std::vector<std::jthread> submitters;
      for (size_t first = 0; first < kSubmitters; ++first) {
        submitters.emplace_back([&, first] {
          for (size_t i = first; i < kTasks; i += kSubmitters) {
            if (i == shut_down_at) pool.Shutdown();
            const auto count = [&runs, i] { ++runs[i]; };
            accepted[i] = i % 2 == 0 ? pool.Submit(count) : pool.TrySubmit(count);
          }
        });
      }
    }).Result();
    ASSERT_EQ(runs, accepted) << "seed " << seed;
  }
}

}  // namespace
}  // namespace web
