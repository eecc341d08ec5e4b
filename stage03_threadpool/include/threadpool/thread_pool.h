// ThreadPool runs tasks on a fixed number of worker threads, oldest task first.
// Any thread may submit. What a task refers to must exist until the task has run.
#pragma once

#include <thread>
#include <vector>

#include "log/blocking_queue.h"
#include "threadpool/support/cores.h"
#include "threadpool/task.h"

namespace web {

class ThreadPool {
 public:
  // At most `queue_size` tasks wait for a worker. Both numbers must be at least 1.
  ThreadPool(size_t workers, size_t queue_size);
  ~ThreadPool() { Shutdown(); }

  // Waits while the queue is full. Returns false after Shutdown(). A task must use
  // TrySubmit() instead: if all workers waited here, none would make room.
  bool Submit(Task task) { return queue_.Push(std::move(task)); }

  // Returns false at once if the queue is full, for callers that must never wait.
  bool TrySubmit(Task task) { return queue_.TryPush(std::move(task)); }

  // Refuses new tasks, runs all that were accepted, and joins the workers.
  // It may be called twice, but not by a task.
  void Shutdown();

 private:
  void StartWorkers(size_t count);
  void RunWorker();

  BlockingQueue<Task> queue_;
  std::vector<std::thread> workers_;
};

// Runs `task`. If it throws, logs why and returns false.
bool RunAndCatch(Task& task);

}  // namespace web
