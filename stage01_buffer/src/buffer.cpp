#include "buffer/buffer.h"

#include <sys/uio.h>

#include <algorithm>
#include <cassert>

namespace web {

namespace {
constexpr size_t kSmallestCapacity = 512;
}

// Task 1 [BufferRoom]: make room, by moving the readable bytes or by growing.
void Buffer::MakeRoom(size_t size) {
  if (writable() >= size) return;

  const std::string_view kept = Peek();
  // Move only if that frees at least as many bytes as it copies. Otherwise a nearly
  // full buffer would copy all that it holds to gain a byte or two, again and again.
  if (prependable() + writable() >= size && prependable() >= kept.size()) {
    std::copy(kept.begin(), kept.end(), data_.get());
  } else {
    const size_t capacity = std::max(2 * kept.size() + size, kSmallestCapacity);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    std::copy(kept.begin(), kept.end(), larger.get());
    data_ = std::move(larger);
    capacity_ = capacity;
  }
  read_ = 0;
  write_ = kept.size();
}

// Task 2 [BufferAppend]: copy bytes to the end.
void Buffer::Append(std::string_view bytes) {
  MakeRoom(bytes.size());
  std::copy(bytes.begin(), bytes.end(), data_.get() + write_);
  write_ += bytes.size();
}

// Task 3 [BufferConsume]: drop bytes from the front without copying any.
void Buffer::Consume(size_t size) {
  assert(size <= readable());
  read_ += size;
  if (empty()) read_ = write_ = 0;
}

// Task 4 [BufferLines]: take one whole line, or nothing.
std::optional<std::string> Buffer::TakeLine() {
  const size_t newline = Peek().find('\n');
  if (newline == std::string_view::npos) return std::nullopt;

  std::string line(Peek().substr(0, newline));
  if (line.ends_with('\r')) line.pop_back();
  Consume(newline + 1);
  return line;
}

// Task 5 [BufferRead]: read with one readv, into the buffer and a spill area.
ssize_t Buffer::ReadFrom(int fd) {
  // We cannot know how much has arrived. What does not fit in the buffer is read onto
  // the stack ("spills"), and the buffer then grows by only that much.
  char spill[kSpillSize];
  // Without this limit, a fast sender would make the buffer larger with every read.
  const size_t room = std::min(writable(), kSpillSize);
  const iovec parts[] = {{data_.get() + write_, room}, {spill, sizeof spill}};

  const ssize_t result = readv(fd, parts, 2);
  if (result <= 0) return result;

  const auto received = static_cast<size_t>(result);
  write_ += std::min(received, room);
  if (received > room) Append({spill, received - room});
  return result;
}

void Buffer::ReleaseIfEmpty() {
  if (!empty()) return;
  data_.reset();
  capacity_ = read_ = write_ = 0;
}

}  // namespace web
