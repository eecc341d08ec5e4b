// BlockingQueue carries items from producer threads to consumer threads, in order.
// It is bounded: a full queue makes producers wait, and never drops an item.
// Any thread may call any method. Its owner must outlive every thread that uses it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>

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

  // Waits for an item, gives producers `patience` to add more, and takes them all. Its
  // patience ends early when the queue is half full or closed. For a single consumer,
  // who gets an empty batch once the queue is both closed and empty.
  std::deque<T> PopBatch(std::chrono::milliseconds patience);

  // Refuses new items and wakes everyone. What is queued can still be popped.
  void Close();

 private:
  bool IsFull() const { return items_.size() >= capacity_; }
  bool IsHalfFull() const { return 2 * items_.size() >= capacity_; }

  // Adds `item` and releases `lock`. Only the first item wakes a consumer, who wakes the
  // next if more have come: a wake-up for every item would cost more than most items do.
  void AddAndWake(T&& item, std::unique_lock<std::mutex>& lock) {
    items_.push_back(std::move(item));
    const bool is_first = items_.size() == 1;
    const bool half_full = IsHalfFull();
    lock.unlock();  // First, or the consumer would wake only to wait for the mutex.
    if (is_first) not_empty_.notify_one();
    if (half_full) half_full_.notify_one();
  }

  const size_t capacity_;
  std::mutex mutex_;  // Guards items_ and closed_.
  std::condition_variable not_empty_;
  std::condition_variable not_full_;
  std::condition_variable half_full_;
  std::deque<T> items_;
  bool closed_ = false;
};

template <typename T>
bool BlockingQueue<T>::TryPush(T item) {
  std::unique_lock lock(mutex_);
  if (closed_ || IsFull()) return false;
  AddAndWake(std::move(item), lock);
  return true;
}

// Task 1 [QueuePop]: wait for an item or Close(), take it, and wake who can go on.
template <typename T>
std::optional<T> BlockingQueue<T>::Pop() {
  std::unique_lock lock(mutex_);
  not_empty_.wait(lock, [this] { return closed_ || !items_.empty(); });
  if (items_.empty()) return std::nullopt;
  T item = std::move(items_.front());
  items_.pop_front();
  const bool more = !items_.empty();
  lock.unlock();
  not_full_.notify_one();
  if (more) not_empty_.notify_one();  // Pass the wake-up on: see AddAndWake().
  return item;
}

// Task 2 [QueuePush]: wait until there is room or the queue is closed, then add.
template <typename T>
bool BlockingQueue<T>::Push(T item) {
  std::unique_lock lock(mutex_);
  not_full_.wait(lock, [this] { return closed_ || !IsFull(); });
  if (closed_) return false;
  AddAndWake(std::move(item), lock);
  return true;
}

// Task 3 [QueueClose]: refuse new items, wake every waiter, and lose nothing.
template <typename T>
void BlockingQueue<T>::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  not_empty_.notify_all();
  not_full_.notify_all();
  half_full_.notify_all();
}

// Task 4 [QueueBatch]: wait for one item, wait a little for more, take them all.
template <typename T>
std::deque<T> BlockingQueue<T>::PopBatch(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  not_empty_.wait(lock, [this] { return closed_ || !items_.empty(); });
  half_full_.wait_for(lock, patience, [this] { return closed_ || IsHalfFull(); });
  std::deque<T> batch;
  batch.swap(items_);
  lock.unlock();
  not_full_.notify_all();
  return batch;
}

}  // namespace web
