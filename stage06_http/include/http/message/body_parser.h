// BodyParser reads the body of one request, framed by Content-Length or in chunks. Like
// RequestParser it is a state machine with no I/O, and takes bytes in pieces of any size.
//
//     by length:  kData --> kDone
//     chunked:    kChunkSize --> kData --> kChunkEnd --> kChunkSize ... (size 0)
//                 --> kTrailers --> kDone
//
// The Exchange owns it, and one thread at a time uses it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "buffer/buffer.h"
#include "http/request.h"

namespace web {

class BodyParser {
 public:
  // Throws HttpError 413 if the request announces more than `limit` bytes.
  BodyParser(const Request& request, uint64_t limit);

  // Moves what has arrived of the body from `input` to the end of `body`, and leaves what
  // follows it. Returns done(). Throws HttpError 400, 413 or 431.
  bool Parse(Buffer& input, std::string& body);

  // Like Parse(), but keeps none of the body.
  bool Discard(Buffer& input);

  bool done() const { return state_ == State::kDone; }

 private:
  enum class State { kChunkSize, kData, kChunkEnd, kTrailers, kDone };

  void Expect(uint64_t size);
  std::optional<std::string> TakeLine(Buffer& input);
  void ParseLine(std::string_view line);

  const bool is_chunked_;
  const uint64_t limit_;
  State state_ = State::kDone;
  uint64_t announced_ = 0;  // The sum of the sizes that the client has given so far.
  uint64_t remaining_ = 0;  // Bytes still to come, of this chunk or of the whole body.
  size_t scanned_ = 0;      // The input has no line end before this offset.
  size_t trailer_size_ = 0;
};

}  // namespace web
