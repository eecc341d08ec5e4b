// ConnectionGroup is a chosen set of connections, such as the members of a chat room.
// A protocol adds its connection when it joins, and removes it in its destructor.
// Any thread may call it.
#pragma once

#include <map>
#include <mutex>

#include "epoll/connection_handle.h"
#include "log/guarded_by.h"

namespace web {

class ConnectionGroup {
 public:
  void Add(const ConnectionHandle& handle);
  void Remove(const ConnectionHandle& handle);

  // Runs `task` on each member that is still open. Several loops may run it at once.
  void Post(const ConnectionTask& task);

 private:
  using Members = std::map<uint32_t, uint32_t>;  // The generation, by slot.

  std::mutex mutex_;
  // By loop, so that a message wakes each loop once. owner_less compares weak pointers.
  std::map<std::weak_ptr<Reactor>, Members, std::owner_less<>> loops_ GUARDED_BY(mutex_);
};

}  // namespace web
