#include "sqlpool/sql_pool.h"

#include "log/logger.h"

namespace web {

SqlPool::SqlPool(SqlOptions options, size_t size)
    : options_(std::move(options)), free_(size) {
  if (size == 0) throw std::invalid_argument("a SQL pool needs a connection");
  options_.stop = closed_.get_token();
  free_.back() = std::make_unique<SqlConnection>(options_);
}

SqlPool::Lease SqlPool::Acquire(std::chrono::milliseconds timeout) {
  // The lease comes first: if a later line throws, its destructor returns the slot.
  Lease lease(*this, TakeSlot(timeout));
  if (closed_.stop_requested()) throw SqlError(0, "the database pool is closed");
  Revive(lease.slot_);
  return lease;
}

void SqlPool::Close() {
  closed_.request_stop();
  // An extra slot wakes one waiter. It throws and returns the slot, which wakes the next.
  PutSlot(nullptr);
}

void SqlPool::ReturnSlot(Slot slot) {
  // Closing a connection makes the server roll back its transaction and free its locks.
  if (slot && !slot->IsClean()) slot.reset();
  PutSlot(std::move(slot));
}

// Task 2 [PoolLease]: wait for a free slot, but no longer than the timeout.
SqlPool::Slot SqlPool::TakeSlot(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::unique_lock lock(mutex_);
  while (free_.empty()) {
    if (std::chrono::steady_clock::now() >= deadline) {
      throw SqlError(0, "all database connections are busy");
    }
    returned_.wait_until(lock, deadline);
  }
  Slot slot = std::move(free_.back());
  free_.pop_back();
  return slot;
}

// Task 2 [PoolLease]: put a slot back, and wake one waiter.
void SqlPool::PutSlot(Slot slot) {
  const std::lock_guard lock(mutex_);
  free_.push_back(std::move(slot));
  returned_.notify_one();
}

// Task 2 [PoolLease]: give the slot back, unless the lease was moved from.
SqlPool::Lease::~Lease() {
  if (pool_ != nullptr) pool_->ReturnSlot(std::move(slot_));
}

SqlPool::Lease::Lease(Lease&& other) noexcept
    : pool_(std::exchange(other.pool_, nullptr)), slot_(std::move(other.slot_)) {}

// Task 3 [PoolRevive]: make sure that the slot holds a connection that answers.
void SqlPool::Revive(Slot& slot) {
  // We check before the work, not retry after it: a write whose reply was lost may have
  // been committed. No lock is held, since both steps wait for the network.
  if (slot && slot->IsAlive()) return;
  if (slot) LOG_WARN("replacing a dead database connection");
  slot.reset();
  slot = std::make_unique<SqlConnection>(options_);
}

}  // namespace web
