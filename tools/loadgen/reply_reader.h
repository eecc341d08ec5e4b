// ReplyReader finds where each HTTP reply ends. It does no I/O and keeps no body, so a
// reply of any size costs no memory.
#pragma once

#include <cstdint>
#include <string_view>

namespace web {

class ReplyReader {
 public:
  enum class Result { kNeedMore, kComplete, kMalformed };

  // Takes what it can from the front of `input`, up to the end of one reply. What it
  // leaves must be offered again, with the bytes that follow it.
  Result Read(std::string_view& input);

  // Whether the end of the stream, if it came now, would complete a reply.
  bool ends_with_stream() const { return state_ == State::kUntilClose; }

  // These describe the reply that was just completed.
  int status() const { return status_; }
  bool closes() const { return closes_; }

 private:
  enum class State {
    kStatus,
    kHeaders,
    kBody,
    kUntilClose,
    kChunkSize,
    kChunk,
    kChunkEnd,
    kTrailers
  };

  Result OnLine(std::string_view line);
  Result OnStatus(std::string_view line);
  Result OnHeader(std::string_view line);
  Result OnEndOfHeaders();
  Result GoTo(State state);
  Result Complete();

  State state_ = State::kStatus;
  State body_state_ = State::kUntilClose;  // Where the headers say that the body begins.
  uint64_t remaining_ = 0;                 // Of the body, or of the chunk.
  int status_ = 0;
  bool closes_ = false;
};

}  // namespace web
