#include "epoll/event_loop.h"

#include <sys/eventfd.h>

#include <cstdio>
#include <cstdlib>

#include "epoll/channel.h"
#include "threadpool/thread_pool.h"

namespace web {

EventLoop::EventLoop()
    : wakeup_(Check(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd")) {
  epoller_.Add(wakeup_.get(), EPOLLIN, nullptr);
}

void EventLoop::AssertOnLoopThread() const {
  if (thread_ == std::this_thread::get_id()) return;
  std::fputs("an EventLoop was used by another thread; use Post()\n", stderr);
  std::abort();
}

// Task 2 [EventLoopTest]: call the Channel behind each event; run posted tasks last.
void EventLoop::RunOnce(int timeout_ms) {
  AssertOnLoopThread();
  bool woken = false;
  for (const epoll_event& event : epoller_.Wait(timeout_ms)) {
    if (const auto* channel = static_cast<Channel*>(event.data.ptr)) {
      channel->Handle(event.events);
    } else {
      woken = true;
    }
  }
  if (woken) RunPosted();  // After the batch, so that a task may destroy a Channel.
}

// Task 2 [EventLoopTest]: queue the task, and wake the loop from epoll_wait.
void EventLoop::Post(Task task) {
  std::unique_lock lock(mutex_);
  posted_.push_back(std::move(task));
  const bool is_first = posted_.size() == 1;
  lock.unlock();
  if (is_first) eventfd_write(wakeup_.get(), 1);  // Later ones share its wake-up.
}

// Task 2 [EventLoopTest]: take the queued tasks and run them, missing no wake-up.
void EventLoop::RunPosted() {
  // Clear the wake-up first. After the swap, we could clear that of a newer task.
  eventfd_t count = 0;
  eventfd_read(wakeup_.get(), &count);

  std::vector<Task> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (Task& task : tasks) RunAndCatch(task);  // Unlocked, since a task may Post().
}

}  // namespace web
