// FairQueue shares one thread pool between clients. Each client has a queue of its own,
// and the workers take one job from each client in turn (round robin). So a client with
// 300 jobs delays another client by one job, and not by 300.
//
// The pool's queue size limits all waiting jobs together. At that limit, the client with
// the most waiting jobs loses its newest one. Any thread may submit.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "log/guarded_by.h"
#include "threadpool/thread_pool.h"

namespace web {

// Make it with std::make_shared: the pool's tasks share its ownership.
class FairQueue : public std::enable_shared_from_this<FairQueue> {
 public:
  // Exactly one of the two is called.
  struct Job {
    std::function<void()> run;     // On a worker.
    std::function<void()> refuse;  // Inside some call of Submit(), so it must not block.
  };

  explicit FairQueue(ThreadPool& pool) : pool_(pool) {}

  void Submit(const std::string& client, Job job);

 private:
  struct ClientQueue {
    std::string client;
    std::deque<Job> jobs;  // Never empty.
  };

  void Add(const std::string& client, Job job) REQUIRES(mutex_);
  Job TakeNewestOfLongest() REQUIRES(mutex_);
  void RunNext();

  ThreadPool& pool_;
  std::mutex mutex_;
  std::list<ClientQueue> queues_ GUARDED_BY(mutex_);  // The front one has the next turn.
};

// What counts as one client: an IPv4 address, or the first 64 bits of an IPv6 address,
// since one machine can usually choose the other 64 bits freely.
std::string ClientNetwork(const std::string& address);

}  // namespace web
