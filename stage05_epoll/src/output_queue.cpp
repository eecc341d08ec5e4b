#include "epoll/output_queue.h"

#include <sys/sendfile.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace web {

namespace {

constexpr size_t kMaxParts = 128;            // Slices in one sendmsg().
constexpr uint64_t kMaxBytes = 1024 * 1024;  // Bytes of one slice in one system call.
constexpr uint64_t kOpenFileWeight = 64 * 1024;

uint64_t WeightOf(const Slice& slice) {
  if (!slice.owner) return slice.size;
  return std::max(slice.size, slice.copy_size > 0 ? slice.copy_size : kOpenFileWeight);
}

}  // namespace

void OutputQueue::Append(std::string_view text) {
  if (text.empty()) return;
  if (slices_.empty() || !IsText(slices_.back())) slices_.emplace_back();
  text_.Append(text);
  slices_.back().size += text.size();
  size_ += text.size();
  weight_ += text.size();
}

void OutputQueue::Append(Slice slice) {
  if (slice.size == 0) return;
  slices_.push_back(std::move(slice));
  size_ += slices_.back().size;
  weight_ += WeightOf(slices_.back());
}

ssize_t OutputQueue::SendTo(int socket, bool closing) {
  const ssize_t sent =
      slices_.front().file >= 0 ? SendFile(socket) : SendGathered(socket, closing);
  if (sent <= 0) return sent;
  Consume(static_cast<uint64_t>(sent));
  weight_ = 0;
  for (const Slice& slice : slices_) weight_ += WeightOf(slice);
  return sent;
}

// sendmsg() is writev() with flags. It sends many pieces of memory in one call.
ssize_t OutputQueue::SendGathered(int socket, bool closing) const {
  iovec parts[kMaxParts];
  size_t count = 0;
  uint64_t gathered = 0;
  const char* text = text_.Peek().data();
  for (const Slice& slice : slices_) {
    if (slice.file >= 0 || count == kMaxParts) break;
    const char* const start = IsText(slice) ? text : slice.memory + slice.offset;
    const uint64_t size = std::min(slice.size, kMaxBytes);
    parts[count++] = {const_cast<char*>(start), size};
    gathered += size;
    if (size < slice.size) break;
    if (IsText(slice)) text += size;
  }

  msghdr message{};
  message.msg_iov = parts;
  message.msg_iovlen = count;
  // MSG_MORE lets what comes next share a packet with this: a file, or the closing FIN.
  const bool more = closing || gathered < size_;
  return sendmsg(socket, &message, MSG_NOSIGNAL | (more ? MSG_MORE : 0));
}

ssize_t OutputQueue::SendFile(int socket) const {
  const Slice& slice = slices_.front();
  auto offset = static_cast<off_t>(slice.offset);
  const ssize_t sent =
      sendfile(socket, slice.file, &offset, std::min(slice.size, kMaxBytes));
  if (sent != 0) return sent;
  errno = ENODATA;  // The file is now shorter than the length that we announced.
  return -1;
}

// Task 4 [OutputQueueTest]: drop what was sent, which may end in the middle of a slice.
void OutputQueue::Consume(uint64_t count) {
  size_ -= count;
  auto slice = slices_.begin();
  while (count > 0) {
    const uint64_t taken = std::min(count, slice->size);
    if (IsText(*slice)) text_.Consume(taken);
    slice->offset += taken;
    slice->size -= taken;
    count -= taken;
    if (slice->size == 0) ++slice;
  }
  slices_.erase(slices_.begin(), slice);

  if (!empty()) return;
  text_.ReleaseIfEmpty();  // An idle connection keeps no memory.
  slices_ = std::vector<Slice>();
}

}  // namespace web
