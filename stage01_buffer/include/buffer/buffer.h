// Buffer holds bytes that have arrived but have not been used yet.
//
//     +---------------+----------------+----------------+
//     |  prependable  |    readable    |    writable    |
//     +---------------+----------------+----------------+
//     0             read_            write_         capacity_
//
// It owns its memory, and a new Buffer has none. One thread at a time may use it.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace web {

class Buffer {
 public:
  // The size of the extra space on the stack that ReadFrom() reads into. One call reads
  // at least this much, if that much has arrived, and at most twice this much.
  static constexpr size_t kSpillSize = 64 * 1024;

  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  size_t prependable() const { return read_; }
  size_t readable() const { return write_ - read_; }
  size_t writable() const { return capacity_ - write_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return read_ == write_; }

  // The readable bytes. The view is valid until the next call that changes the buffer.
  std::string_view Peek() const { return {data_.get() + read_, readable()}; }

  // Makes writable() at least `size`, and keeps the readable bytes.
  void MakeRoom(size_t size);

  // Copies `bytes`, which must not point into this buffer, to the end.
  void Append(std::string_view bytes);

  // Drops the first `size` readable bytes. There must be that many.
  void Consume(size_t size);

  // Removes the first line and returns it without its "\n" or "\r\n".
  // Until a whole line has arrived it returns nothing and removes nothing.
  std::optional<std::string> TakeLine();

  // Appends what one system call can read from `fd`. Returns what read() would:
  // the number of bytes, 0 at the end of the stream, or -1 with errno set.
  ssize_t ReadFrom(int fd);

  // Frees the memory if nothing is readable, so that an idle client uses none.
  void ReleaseIfEmpty();

 private:
  friend class BufferRoom;  // Tests MakeRoom() without Append() and Consume().

  std::unique_ptr<char[]> data_;
  size_t capacity_ = 0;
  size_t read_ = 0;
  size_t write_ = 0;
};

}  // namespace web
