// EventLoop waits for events and calls the Channel of each. It belongs to one thread.
// Other threads may only call Post(), to have that thread run something for them.
// Its owner must keep it for as long as any of its Channels.
#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "buffer/unique_fd.h"
#include "epoll/internal/epoller.h"
#include "log/guarded_by.h"
#include "threadpool/task.h"

namespace web {

class EventLoop {
 public:
  EventLoop();

  // Waits up to `timeout_ms` (-1: for ever), handles one batch of events, and then runs
  // the tasks that have been posted.
  void RunOnce(int timeout_ms);

  // The loop's thread will run `task` soon, after the tasks posted before it.
  void Post(Task task);

  // At first the loop belongs to the thread that made it.
  void MoveToThisThread() { thread_ = std::this_thread::get_id(); }

  // Ends the program if another thread calls it, in release builds too.
  void AssertOnLoopThread() const;

  Epoller& epoller() { return epoller_; }

 private:
  friend class EventLoopTest;  // Checks the order of the steps in a wake-up.

  void RunPosted();

  Epoller epoller_;
  UniqueFd wakeup_;  // An eventfd, registered with a null pointer.
  std::thread::id thread_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::vector<Task> posted_ GUARDED_BY(mutex_);
};

}  // namespace web
