#include "server/accounts/support/fair_queue.h"

#include <arpa/inet.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace web {

void FairQueue::Submit(const std::string& client, Job job) {
  std::optional<Job> refused;
  {
    const std::lock_guard lock(mutex_);
    // The pool has one task for each waiting job. The task chooses its job when it runs.
    const bool has_room =
        pool_.TrySubmit([self = shared_from_this()] { self->RunNext(); });
    Add(client, std::move(job));
    if (!has_room) refused = TakeNewestOfLongest();
  }
  if (refused) refused->refuse();
}

void FairQueue::Add(const std::string& client, Job job) {
  const auto queue = std::ranges::find(queues_, client, &ClientQueue::client);
  if (queue == queues_.end()) {
    queues_.push_back({client, {std::move(job)}});
  } else {
    queue->jobs.push_back(std::move(job));
  }
}

FairQueue::Job FairQueue::TakeNewestOfLongest() {
  auto longest = queues_.begin();
  for (auto queue = queues_.begin(); queue != queues_.end(); ++queue) {
    // Of equally long queues, choose the last: its turn is furthest away.
    if (queue->jobs.size() >= longest->jobs.size()) longest = queue;
  }
  Job job = std::move(longest->jobs.back());
  longest->jobs.pop_back();
  if (longest->jobs.empty()) queues_.erase(longest);
  return job;
}

void FairQueue::RunNext() {
  Job job;
  {
    const std::lock_guard lock(mutex_);
    if (queues_.empty()) return;  // Add() ran out of memory.
    std::deque<Job>& jobs = queues_.front().jobs;
    job = std::move(jobs.front());
    jobs.pop_front();
    if (jobs.empty()) {
      queues_.pop_front();
    } else {
      queues_.splice(queues_.end(), queues_, queues_.begin());  // Move it to the back.
    }
  }
  job.run();
}

std::string ClientNetwork(const std::string& address) {
  const std::string host = address.substr(0, address.find('%'));  // As in fe80::1%eth0.
  in6_addr bits{};
  if (inet_pton(AF_INET6, host.c_str(), &bits) != 1) return address;

  char text[INET6_ADDRSTRLEN];
  // An IPv6 socket shows an IPv4 client as ::ffff:a.b.c.d.
  if (IN6_IS_ADDR_V4MAPPED(&bits)) {
    return inet_ntop(AF_INET, &bits.s6_addr[12], text, sizeof text);
  }
  std::fill_n(&bits.s6_addr[8], 8, 0);
  return std::string(inet_ntop(AF_INET6, &bits, text, sizeof text)) + "/64";
}

}  // namespace web
