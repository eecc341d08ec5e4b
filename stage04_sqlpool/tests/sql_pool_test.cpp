#include "sqlpool/sql_pool.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "database_fixture.h"
#include "support/background.h"

namespace web {

using namespace std::chrono_literals;

class PoolLease : public DatabaseTest {
 protected:
  // Acquire() without Revive(). Only the first slot holds a connection.
  static SqlPool::Lease Borrow(SqlPool& pool, std::chrono::milliseconds timeout = 1ms) {
    return {pool, pool.TakeSlot(timeout)};
  }

  static size_t CountFree(SqlPool& pool) {
    const std::lock_guard lock(pool.mutex_);
    return pool.free_.size();
  }

  static std::mutex& MutexOf(SqlPool& pool) { return pool.mutex_; }
  static void WakeWaiters(SqlPool& pool) { pool.returned_.notify_all(); }
};

namespace {

class PoolRevive : public PoolLease {};
class PoolClose : public DatabaseTest {};
class SqlPoolTest : public DatabaseTest {};

// Pauses the shared database server with SIGSTOP, so that it answers nothing.
class FrozenServer {
 public:
  explicit FrozenServer(const SqlOptions& options) {
    const auto folder = std::filesystem::path(options.socket).parent_path();
    if (!(std::ifstream(folder / "server.pid") >> pid_)) {
      throw std::runtime_error("no pid");
    }
    kill(pid_, SIGSTOP);
    waitpid(pid_, nullptr, WUNTRACED);
  }
  ~FrozenServer() { Resume(); }
  void Resume() const { kill(pid_, SIGCONT); }

 private:
  pid_t pid_ = 0;
};

TEST_F(PoolLease, LendsTheSameConnectionAgain) {
  SqlPool pool(options, 1);
  const std::string id = IdOf(*Borrow(pool));
  EXPECT_EQ(IdOf(*Borrow(pool)), id);
}

TEST_F(PoolLease, LendsTheSlotThatCameBackLast) {
  SqlPool pool(options, 3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_NE(Borrow(pool).operator->(), nullptr) << "prefer a connection that is open";
  }
}

TEST_F(PoolLease, ThrowsAfterTheTimeoutWhenAllAreLent) {
  SqlPool pool(options, 2);
  const SqlPool::Lease first = Borrow(pool), second = Borrow(pool);
  Background third("the wait has a timeout", [&] { Borrow(pool, 20ms); });
  EXPECT_THROW(third.Result(), SqlError);
}

TEST_F(PoolLease, AWaiterGetsTheSlotThatComesBack) {
  SqlPool pool(options, 1);
  std::optional<SqlPool::Lease> held(Borrow(pool));
  const std::string id = IdOf(**held);
  Background waiter("returning a slot must wake a waiter",
                    [&] { return IdOf(*Borrow(pool, 1h)); });
  EXPECT_TRUE(waiter.IsWaiting());
  held.reset();
  EXPECT_EQ(waiter.Result(), id);
}

TEST_F(PoolLease, AWokenWaiterGoesOnWaitingIfNoSlotIsFree) {
  SqlPool pool(options, 1);
  std::optional<SqlPool::Lease> held(Borrow(pool));
  Background waiter("returning a slot must wake a waiter", [&] { Borrow(pool, 1h); });
  EXPECT_TRUE(waiter.IsWaiting());
  WakeWaiters(pool);
  EXPECT_TRUE(waiter.IsWaiting()) << "a wake-up does not prove that a slot is free";
  held.reset();
  waiter.Result();
}

TEST_F(PoolLease, TakingAndReturningHoldTheMutex) {
  SqlPool pool(options, 2);
  std::optional<SqlPool::Lease> held(Borrow(pool));
  std::unique_lock lock(MutexOf(pool));
  Background take("TakeSlot() must unlock mutex_", [&] { return Borrow(pool, 1h); });
  Background put("PutSlot() must unlock mutex_", [&] { held.reset(); });
  EXPECT_TRUE(take.IsWaiting() && put.IsWaiting()) << "use free_ only with mutex_ held";
  lock.unlock();
}

TEST_F(PoolLease, AConnectionThatIsNotCleanComesBackAsAnEmptySlot) {
  SqlPool pool(options, 1);
  Borrow(pool)->Begin();
  EXPECT_EQ(Borrow(pool).operator->(), nullptr) << "~Lease must call ReturnSlot()";
}

TEST_F(PoolLease, ComesBackWhenAnExceptionPasses) {
  SqlPool pool(options, 1);
  EXPECT_THROW(Borrow(pool)->Query("not SQL"), SqlError);
  EXPECT_EQ(CountFree(pool), 1U);
}

TEST_F(PoolLease, AnEmptySlotComesBackToo) {
  SqlPool pool(options, 2);
  { const SqlPool::Lease open = Borrow(pool), empty = Borrow(pool); }
  EXPECT_EQ(CountFree(pool), 2U) << "the pool would shrink with every failure";
}

TEST_F(PoolLease, AMovedLeaseComesBackOnce) {
  SqlPool pool(options, 1);
  std::optional<SqlPool::Lease> moved;
  moved.emplace(Borrow(pool));
  EXPECT_EQ(CountFree(pool), 0U);
  moved.reset();
  EXPECT_EQ(CountFree(pool), 1U);
}

TEST_F(PoolLease, NeverLendsOneSlotToTwoThreads) {
  SqlPool pool(options, 1);
  std::atomic<int> holders = 0, clashes = 0;
  const auto borrow_often = [&] {
    for (int i = 0; i < 2000; ++i) {
      const SqlPool::Lease lease = Borrow(pool, 1h);
      clashes += ++holders > 1;
      --holders;
    }
  };
  Background("returning a slot must wake a waiter", [&] {
    const std::jthread a(borrow_often), b(borrow_often), c(borrow_often);
  }).Result();
  EXPECT_EQ(clashes, 0);
  EXPECT_EQ(CountFree(pool), 1U);
}

TEST_F(PoolRevive, KeepsAConnectionThatAnswers) {
  SqlPool pool(options, 1);
  const std::string id = IdOf(*pool.Acquire());
  EXPECT_EQ(IdOf(*pool.Acquire()), id);
}

TEST_F(PoolRevive, OpensAConnectionForAnEmptySlot) {
  SqlPool pool(options, 2);
  const SqlPool::Lease first = pool.Acquire(), second = pool.Acquire();
  ASSERT_NE(second.operator->(), nullptr);
  EXPECT_NE(IdOf(*first), IdOf(*second));
}

TEST_F(PoolRevive, ReplacesAConnectionThatTheServerDropped) {
  SqlPool pool(options, 1);
  const std::string id = IdOf(*pool.Acquire());
  Kill(id);
  EXPECT_NE(IdOf(*pool.Acquire()), id);
}

TEST_F(PoolRevive, ReplacesAConnectionAfterAnError) {
  SqlPool pool(options, 1);
  const std::string id = IdOf(*pool.Acquire());
  EXPECT_THROW(pool.Acquire()->Query("not SQL"), SqlError);
  EXPECT_NE(IdOf(*pool.Acquire()), id);
}

TEST_F(PoolRevive, ThrowsWhileTheServerRefusesAndLosesNoSlot) {
  SqlPool pool(options, 1);
  Kill(IdOf(*pool.Acquire()));
  sql.Execute("DROP DATABASE " + options.database);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(ErrorCodeOf([&] { pool.Acquire(1ms); }), SqlError::kUnknownDatabase);
  }
  CreateDatabaseIfMissing(options);
  EXPECT_TRUE(pool.Acquire(1ms)->IsAlive());
}

TEST_F(PoolRevive, TriesOnceToConnect) {
  SqlPool pool(options, 2);
  const SqlPool::Lease first = pool.Acquire();
  sql.Execute("DROP DATABASE " + options.database);
  const auto attempts = [&] {
    return std::stoi(sql.Query("SHOW GLOBAL STATUS LIKE 'Connections'")[0][1]);
  };
  const int before = attempts();
  EXPECT_THROW(pool.Acquire(), SqlError);
  EXPECT_EQ(attempts() - before, 1) << "let the exception out, and do not try again";
}

TEST_F(PoolRevive, DoesNotHoldTheMutexWhileItWaitsForTheDatabase) {
  SqlOptions always_ping = options;
  always_ping.ping_after = 0s;
  SqlPool pool(always_ping, 2);
  FrozenServer frozen(options);
  Background ping("the database answers again", [&] { pool.Acquire(); });
  Background connect("the database answers again", [&] { pool.Acquire(); });
  EXPECT_TRUE(ping.IsWaiting() && connect.IsWaiting());
  EXPECT_TRUE(Eventually([&] {
    const std::unique_lock lock(MutexOf(pool), std::try_to_lock);
    return lock.owns_lock();
  })) << "rule 5: nobody waits for the database while holding mutex_";
  frozen.Resume();
}

TEST_F(PoolClose, EndsQueriesAndConnectsThatAreStuck) {
  SqlOptions no_timeout = options;
  no_timeout.timeout = 1h;
  SqlPool pool(no_timeout, 2);
  const SqlPool::Lease lease = pool.Acquire();
  const FrozenServer frozen(options);
  Background query("Close() must end a query", [&] { IdOf(*lease); });
  Background connect("Close() must end a connect", [&] { pool.Acquire(); });
  EXPECT_TRUE(query.IsWaiting() && connect.IsWaiting());
  pool.Close();
  EXPECT_THROW(query.Result(), SqlError);
  EXPECT_THROW(connect.Result(), SqlError);
}

TEST_F(PoolClose, FailsEveryWaiterAndEveryLaterCall) {
  SqlPool pool(options, 1);
  const SqlPool::Lease held = pool.Acquire();
  Background first("Close() must wake a waiter", [&] { pool.Acquire(1h); });
  Background second("Close() must wake every waiter", [&] { pool.Acquire(1h); });
  EXPECT_TRUE(first.IsWaiting() && second.IsWaiting());
  pool.Close();
  EXPECT_THROW(first.Result(), SqlError);
  EXPECT_THROW(second.Result(), SqlError);
  EXPECT_THROW(pool.Acquire(1h), SqlError);
  EXPECT_THROW(IdOf(*held), SqlError);
}

TEST_F(SqlPoolTest, ShowsAWrongSettingAtOnce) {
  SqlOptions wrong = options;
  wrong.database = "nowhere";
  EXPECT_THROW(SqlPool(wrong, 4), SqlError);
  EXPECT_THROW(SqlPool(options, 0), std::invalid_argument);
}

TEST_F(SqlPoolTest, ManyThreadsLoseAndRepeatNoWriteWhileConnectionsAreReplaced) {
  constexpr int64_t kThreads = 6, kEach = 25;
  sql.Execute("CREATE TABLE t (v BIGINT) ENGINE = MEMORY");
  SqlPool pool(options, 3);
  std::vector<std::jthread> threads;
  for (int64_t seed = 0; seed < kThreads; ++seed) {
    threads.emplace_back([&pool, seed] {
      std::mt19937 random(seed);
      for (int64_t i = 0; i < kEach; ++i) {
        const SqlPool::Lease lease = pool.Acquire(60s);
        lease->Execute("INSERT INTO t VALUES (?)", {seed * kEach + i});
        if (random() % 32 == 0) {
          EXPECT_THROW(lease->Query("not SQL"), SqlError);
        }
      }
    });
  }
  threads.clear();
  const std::string all = std::to_string(kThreads * kEach);
  EXPECT_EQ(sql.Query("SELECT COUNT(*), COUNT(DISTINCT v) FROM t").at(0),
            (SqlRow{all, all}));
}

}  // namespace
}  // namespace web
