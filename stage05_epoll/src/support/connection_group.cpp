#include "epoll/support/connection_group.h"

#include "epoll/internal/reactor.h"

namespace web {

void ConnectionGroup::Add(const ConnectionHandle& handle) {
  const std::lock_guard lock(mutex_);
  uint32_t& generation = loops_[handle.reactor][handle.slot];
  generation = std::max(generation, handle.generation);  // An older one has closed.
}

void ConnectionGroup::Remove(const ConnectionHandle& handle) {
  const std::lock_guard lock(mutex_);
  const auto loop = loops_.find(handle.reactor);
  if (loop == loops_.end()) return;
  const auto member = loop->second.find(handle.slot);
  if (member != loop->second.end() && member->second == handle.generation) {
    loop->second.erase(member);
  }
}

void ConnectionGroup::Post(const ConnectionTask& task) {
  const std::lock_guard lock(mutex_);
  for (const auto& [weak_reactor, members] : loops_) {
    const std::shared_ptr<Reactor> reactor = weak_reactor.lock();
    if (!reactor || members.empty()) continue;
    reactor->loop().Post([&target = *reactor, task = OnlyIfOpen(task),
                          copy = std::vector(members.begin(), members.end())] {
      for (const auto& [slot, generation] : copy) {
        target.RunFor({.slot = slot, .generation = generation}, task);
      }
    });
  }
}

}  // namespace web
