// The Reactor's limit on the memory of all its connections together.
#include <algorithm>

#include "epoll/internal/reactor.h"
#include "log/logger.h"

namespace web {

namespace {
constexpr size_t kSmallestShare = 4 * 1024 * 1024;  // Enough for one large request.
}

void Reactor::CountMemory(Client& client, size_t bytes) {
  memory_ = memory_ - client.memory + bytes;
  client.memory = bytes;
}

void Reactor::EnforceMemoryBudget() {
  const size_t share =
      std::max(options_.memory_budget / options_.loops(), kSmallestShare);
  if (memory_ <= share) return;
  LOG_WARN("requests in progress hold too much memory; closing the largest");

  // Free a quarter more than we must, so that this search is rare. Each pass closes
  // connections of half the size that the pass before it did.
  const size_t target = share / 4 * 3;
  for (size_t size = share; memory_ > target; size /= 2) {
    for (const Slot& slot : slots_) {
      Client* const client = slot.client.get();
      if (!client || client->memory <= size || memory_ <= target) continue;
      CountMemory(*client, 0);  // Its next turn will free the memory.
      RunTask(*client, [this, client](Connection&) {
        client->connection.CloseToFreeMemory();
        CountMemory(*client,
                    0);  // Again: a delayed task runs after EndTurn() has counted.
      });
    }
  }
}

}  // namespace web
