// OutputQueue holds what a connection has yet to send, in order. Text is copied in.
// A Slice is only pointed to, so a large reply needs no copy.
// A Connection owns it, and one thread at a time uses it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "buffer/buffer.h"

namespace web {

// Some bytes of a block of memory, or of an open file.
struct Slice {
  const char* memory = nullptr;
  int file = -1;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::shared_ptr<const void> owner{};  // Keeps the memory alive, or the file open.
  uint64_t copy_size = 0;  // The size of `owner`, if it is a copy in heap memory.
};

class OutputQueue {
 public:
  uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // The size, but a slice counts as all that it keeps in use. One byte of a file keeps
  // a descriptor open, and one byte of a copy keeps the whole copy.
  uint64_t weight() const { return weight_; }

  // The bytes of heap memory that the queue keeps. A shared copy counts in part.
  size_t MemoryHeld() const;

  void Append(std::string_view text);
  void Append(Slice slice);

  // Sends from the front with one system call, and drops what was sent. Returns the
  // number of bytes, or -1 with errno set. The queue must not be empty.
  // `closing` says that the socket is about to be closed.
  ssize_t SendTo(int socket, bool closing);

 private:
  // A slice with neither memory nor file stands for the next `size` bytes of text_.
  static bool IsText(const Slice& slice) { return !slice.memory && slice.file < 0; }

  ssize_t SendGathered(int socket, bool closing) const;
  ssize_t SendFile(int socket) const;
  void Consume(uint64_t count);

  Buffer text_;
  std::vector<Slice> slices_;
  uint64_t size_ = 0;
  uint64_t weight_ = 0;
};

}  // namespace web
