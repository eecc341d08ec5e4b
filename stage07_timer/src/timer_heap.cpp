#include "timer/timer_heap.h"

namespace web {

// Task 1 [HeapAdd]: move a node towards the root while it is earlier than its parent.
size_t TimerHeap::SiftUp(size_t index) {
  const Node node = nodes_[index];
  while (index > 0) {
    const size_t parent = (index - 1) / 2;
    if (nodes_[parent].deadline <= node.deadline) break;
    Place(index, nodes_[parent]);
    index = parent;
  }
  Place(index, node);
  return index;
}

// Task 1 [HeapAdd]: move a node towards the leaves while a child is earlier than it.
void TimerHeap::SiftDown(size_t index) {
  const Node node = nodes_[index];
  for (size_t child = 2 * index + 1; child < size(); child = 2 * index + 1) {
    if (child + 1 < size()) child += nodes_[child + 1].deadline < nodes_[child].deadline;
    if (node.deadline <= nodes_[child].deadline) break;
    Place(index, nodes_[child]);
    index = child;
  }
  Place(index, node);
}

// Task 1 [HeapAdd]: add a node or change one, then restore the heap's order.
void TimerHeap::Set(uint32_t id, TimePoint deadline) {
  if (id >= position_.size()) position_.resize(size_t{id} + 1, kNowhere);
  if (!Contains(id)) {
    nodes_.push_back({deadline, id});  // First, because it may throw.
    position_[id] = static_cast<uint32_t>(size() - 1);
  }
  nodes_[position_[id]].deadline = deadline;
  SiftDown(SiftUp(position_[id]));  // At most one of the two moves it.
}

// Task 2 [HeapCancel]: remove a node from anywhere in the heap.
void TimerHeap::Cancel(uint32_t id) {
  if (!Contains(id)) return;
  const size_t hole = position_[id];
  const Node last = nodes_.back();
  nodes_.pop_back();
  position_[id] = kNowhere;
  if (last.id == id) return;
  // The last node comes from another branch, so it may have to go up as well as down.
  Place(hole, last);
  SiftDown(SiftUp(hole));
}

// Task 3 [HeapExpire]: take the earliest timer, if it is due.
std::optional<uint32_t> TimerHeap::PopExpired(TimePoint now) {
  if (nodes_.empty() || nodes_.front().deadline > now) return std::nullopt;
  const uint32_t id = nodes_.front().id;
  Cancel(id);
  return id;
}

std::optional<TimerHeap::TimePoint> TimerHeap::NextDeadline() const {
  if (nodes_.empty()) return std::nullopt;
  return nodes_.front().deadline;
}

std::optional<TimerHeap::TimePoint> TimerHeap::DeadlineOf(uint32_t id) const {
  if (!Contains(id)) return std::nullopt;
  return nodes_[position_[id]].deadline;
}

}  // namespace web
