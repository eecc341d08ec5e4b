// SqlPool lends a fixed number of connections to many threads.
//
//     SqlPool::Lease sql = pool.Acquire();
//     sql->Execute("INSERT INTO entries (text) VALUES (?)", {text});
//     // The connection goes back when `sql` goes out of scope, however that happens.
//
// Any thread may acquire. The pool owns the connections and must outlive every lease.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

#include "log/guarded_by.h"
#include "sqlpool/sql_connection.h"

namespace web {

class SqlPool {
  // The right to have one connection. It is empty while that connection is not open.
  using Slot = std::unique_ptr<SqlConnection>;

 public:
  class Lease {
   public:
    Lease(Lease&& other) noexcept;
    ~Lease();
    SqlConnection* operator->() const { return slot_.get(); }
    SqlConnection& operator*() const { return *slot_; }

   private:
    friend class SqlPool;
    friend class PoolLease;  // The tests.
    Lease(SqlPool& pool, Slot slot) : pool_(&pool), slot_(std::move(slot)) {}

    SqlPool* pool_;  // Null once the lease has been moved from.
    Slot slot_;
  };

  // Opens the first connection now, so that a wrong password shows at start-up, and
  // the others when they are first needed. Throws SqlError.
  SqlPool(SqlOptions options, size_t size);

  // Lends a connection that is clean and has just passed IsAlive(). Throws SqlError if
  // none is free within `timeout`, or if the server cannot be reached.
  Lease Acquire(std::chrono::milliseconds timeout = std::chrono::seconds(5));

  // For shutdown, from any thread. Every Acquire() and every statement, whether it is in
  // progress or comes later, throws SqlError at once.
  void Close();

  const SqlOptions& options() const { return options_; }

 private:
  friend class PoolLease;  // Tests leases without Revive().

  void ReturnSlot(Slot slot);  // Closes a connection that is not clean, then PutSlot().
  Slot TakeSlot(std::chrono::milliseconds timeout);
  void PutSlot(Slot slot);
  void Revive(Slot& slot);

  std::stop_source closed_;  // Each connection gets its token, in options_.stop.
  SqlOptions options_;       // Never changes after the constructor.
  std::mutex mutex_;
  std::condition_variable returned_;
  // A stack, so that a few connections do most of the work.
  std::vector<Slot> free_ GUARDED_BY(mutex_);
};

}  // namespace web
