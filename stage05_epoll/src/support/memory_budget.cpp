// The limit on the memory of all connections together: how it is counted and enforced.
#include <algorithm>

#include "epoll/internal/reactor.h"
#include "log/logger.h"

namespace web {

namespace {
constexpr size_t kSmallestShare = 4 * 1024 * 1024;  // Enough for one large request.
}

size_t OutputQueue::MemoryHeld() const {
  size_t bytes = text_.capacity() + slices_.capacity() * sizeof(Slice);
  for (const Slice& slice : slices_) {
    const auto sharers = static_cast<size_t>(slice.owner.use_count());
    if (sharers > 0) bytes += slice.copy_size / sharers;
  }
  return bytes;
}

size_t TcpConnection::MemoryHeld() const {
  return input_.capacity() + output_.MemoryHeld() + protocol_->MemoryHeld();
}

void TcpConnection::CloseToFreeMemory() {
  // A client that has not read its earlier replies would not read a refusal either.
  if (!output_.empty()) return Abort();
  if (is_open()) protocol_->OnOverBudget(*this);
  Close();
}

void Reactor::CountMemory(Client& client, size_t bytes) {
  memory_ -= client.memory;
  client.memory = static_cast<uint32_t>(std::min<size_t>(bytes, UINT32_MAX));
  memory_ += client.memory;
}

void Reactor::EnforceMemoryBudget() {
  const size_t share =
      std::max(options_.memory_budget / options_.loops(), kSmallestShare);
  if (memory_ <= share) return;
  LOG_WARN("requests in progress hold too much memory; closing the largest");

  // Go down to three quarters of the share, so that this search is rare. Each pass
  // closes connections of half the size that the pass before it did.
  const size_t target = share / 4 * 3;
  for (size_t size = share; memory_ > target; size /= 2) {
    for (const Slot& slot : slots_) {
      Client* const client = slot.client.get();
      if (!client || client->memory <= size || memory_ <= target) continue;
      CountMemory(*client, 0);  // If it is lent, the task below runs only later.
      RunTask(*client, [this, client, size](Connection&) {
        // Ask again, because another thread may have freed memory since its last turn.
        const size_t held = client->connection.MemoryHeld();
        CountMemory(*client, held > size ? 0 : held);
        if (held > size) client->connection.CloseToFreeMemory();
      });
    }
  }
}

}  // namespace web
