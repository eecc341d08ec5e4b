// BlockingQueue carries items from producer threads to consumer threads, in order.
// It is bounded: a full queue makes producers wait, and never drops an item.
// Any thread may call any method. The queue must outlive every thread that uses it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>

#include "log/guarded_by.h"

namespace web {

template <typename T>
class BlockingQueue {
 public:
  explicit BlockingQueue(size_t capacity) : capacity_(capacity) {
    if (capacity == 0) throw std::invalid_argument("a queue needs room for one item");
  }

  // Waits for room, then adds `item`. Returns false if the queue is closed.
  bool Push(T item);

  // Like Push(), but returns false at once if the queue is full.
  bool TryPush(T item);

  // Waits for an item. Returns nothing once the queue is both closed and empty.
  std::optional<T> Pop();

  // Waits for an item, waits up to `max_delay` for more, and takes them all. The batch
  // is empty once the queue is both closed and empty. Only for a queue with one consumer.
  std::deque<T> PopBatch(std::chrono::milliseconds max_delay);

  // Refuses new items and wakes every waiting thread. Queued items can still be popped.
  void Close();

 private:
  friend class QueueInternals;  // Lets the tests use the private members.

  bool IsFull() const REQUIRES(mutex_) { return items_.size() >= capacity_; }
  bool IsHalfFull() const REQUIRES(mutex_) { return 2 * items_.size() >= capacity_; }

  // Adds `item`, unlocks `lock`, and wakes one consumer.
  void AddAndWake(T&& item, std::unique_lock<std::mutex>& lock) REQUIRES(mutex_) {
    items_.push_back(std::move(item));
    const bool wake = !collecting_batch_ || IsHalfFull();
    lock.unlock();  // Otherwise the consumer would wake only to wait for the mutex.
    if (wake) not_empty_.notify_one();
  }

  // Waits until the queue is half full or closed, or until `max_delay` has passed.
  void WaitForMore(std::unique_lock<std::mutex>& lock,
                   std::chrono::milliseconds max_delay) REQUIRES(mutex_) {
    const auto deadline = std::chrono::steady_clock::now() + max_delay;
    collecting_batch_ = true;  // So that producers do not wake us for every item.
    while (!closed_ && !IsHalfFull() && std::chrono::steady_clock::now() < deadline) {
      not_empty_.wait_until(lock, deadline);
    }
    collecting_batch_ = false;
  }

  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable not_empty_;  // Consumers wait on this.
  std::condition_variable not_full_;   // Producers wait on this.
  std::deque<T> items_ GUARDED_BY(mutex_);
  bool closed_ GUARDED_BY(mutex_) = false;
  bool collecting_batch_ GUARDED_BY(mutex_) = false;
};

template <typename T>
bool BlockingQueue<T>::TryPush(T item) {
  std::unique_lock lock(mutex_);
  if (closed_ || IsFull()) return false;
  AddAndWake(std::move(item), lock);
  return true;
}

// Task 1 [QueuePop]: wait for an item or Close(), take the item, and wake a producer.
template <typename T>
std::optional<T> BlockingQueue<T>::Pop() {
  std::unique_lock lock(mutex_);
  while (!closed_ && items_.empty()) not_empty_.wait(lock);
  if (items_.empty()) return std::nullopt;
  T item = std::move(items_.front());
  items_.pop_front();
  lock.unlock();
  not_full_.notify_one();
  return item;
}

// Task 2 [QueuePush]: wait until there is room or the queue is closed, then add.
template <typename T>
bool BlockingQueue<T>::Push(T item) {
  std::unique_lock lock(mutex_);
  while (!closed_ && IsFull()) not_full_.wait(lock);
  if (closed_) return false;
  AddAndWake(std::move(item), lock);
  return true;
}

// Task 3 [QueueClose]: refuse new items, wake every waiting thread, and keep the items.
template <typename T>
void BlockingQueue<T>::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  not_empty_.notify_all();
  not_full_.notify_all();
}

// Task 4 [QueueBatch]: wait for one item, wait a little for more, take them all.
template <typename T>
std::deque<T> BlockingQueue<T>::PopBatch(std::chrono::milliseconds max_delay) {
  std::unique_lock lock(mutex_);
  while (!closed_ && items_.empty()) not_empty_.wait(lock);
  WaitForMore(lock, max_delay);
  std::deque<T> batch;
  batch.swap(items_);
  lock.unlock();
  not_full_.notify_all();
  return batch;
}

}  // namespace web
