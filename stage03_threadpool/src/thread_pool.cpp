#include "threadpool/thread_pool.h"

#include <stdexcept>

#include "log/logger.h"

namespace web {

// Task 1 [RunAndCatch]: run one task, and let no exception out.
bool RunAndCatch(Task& task) {
  // An exception that leaves a thread's function ends the whole process.
  try {
    task();
    return true;
  } catch (const std::exception& error) {
    LOG_ERROR("a task failed: {}", error.what());
  } catch (...) {
    LOG_ERROR("a task failed with something that is not a std::exception");
  }
  return false;
}

ThreadPool::ThreadPool(size_t workers, size_t queue_size) : queue_(queue_size) {
  if (workers == 0) throw std::invalid_argument("a thread pool needs a worker");
  StartWorkers(workers);
}

// Task 2 [PoolRuns]: start the threads; if one cannot start, stop the others.
void ThreadPool::StartWorkers(size_t count) {
  try {
    for (size_t i = 0; i < count; ++i) workers_.emplace_back([this] { RunWorker(); });
  } catch (...) {
    Shutdown();  // No destructor runs for an object whose constructor throws.
    throw;
  }
}

// Task 2 [PoolRuns]: take tasks and run them until the queue is closed and empty.
void ThreadPool::RunWorker() {
  // `task`, and all that it captured, is destroyed at the end of each iteration.
  while (std::optional<Task> task = queue_.Pop()) RunAndCatch(*task);
}

// Task 3 [PoolShutdown]: let every accepted task finish, then join the workers.
void ThreadPool::Shutdown() {
  queue_.Close();
  for (std::thread& worker : workers_) worker.join();
  workers_.clear();
}

}  // namespace web
