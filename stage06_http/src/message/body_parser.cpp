#include "http/message/body_parser.h"

#include <fmt/format.h>

#include "http/http_error.h"
#include "http/message/request_parser.h"
#include "http/support/grammar.h"

namespace web {

BodyParser::BodyParser(const Request& request, uint64_t limit)
    : is_chunked_(request.is_chunked), limit_(limit) {
  if (is_chunked_) state_ = State::kChunkSize;
  if (request.content_length > 0) Expect(request.content_length);
}

// Gets ready for `size` bytes of data, or refuses before any of them is read.
void BodyParser::Expect(uint64_t size) {
  if (size > limit_ - announced_) {
    throw HttpError(413, fmt::format("The limit here is {} bytes.", limit_));
  }
  announced_ += size;
  remaining_ = size;
  state_ = State::kData;
}

// Task 6 [Bodies]: take data by its count and everything else by the line.
bool BodyParser::Parse(Buffer& input, std::string& body) {
  while (!done()) {
    if (state_ == State::kData) {
      const std::string_view data = input.Peek().substr(0, remaining_);
      body += data;
      input.Consume(data.size());
      remaining_ -= data.size();
      if (remaining_ > 0) return false;
      state_ = is_chunked_ ? State::kChunkEnd : State::kDone;
    } else if (const std::optional<std::string> line = TakeLine(input)) {
      ParseLine(*line);
    } else {
      return false;
    }
  }
  return true;
}

bool BodyParser::Discard(Buffer& input) {
  std::string piece;
  return Parse(input, piece);
}

std::optional<std::string> BodyParser::TakeLine(Buffer& input) {
  const std::string_view bytes = input.Peek();
  scanned_ = std::min(bytes.find('\n', scanned_), bytes.size());
  if (scanned_ > RequestParser::kMaxRequestLine) {
    throw HttpError(400, "A line in the chunked body is longer than 8 KiB.");
  }
  if (scanned_ == bytes.size()) return std::nullopt;
  // A head may end its lines with \n alone. Here that would change where the body ends.
  if (!bytes.substr(0, scanned_).ends_with('\r')) {
    throw HttpError(400, "Lines in a chunked body must end with CRLF.");
  }
  scanned_ = 0;
  return input.TakeLine();
}

void BodyParser::ParseLine(std::string_view line) {
  if (state_ == State::kChunkSize) {
    const std::optional<uint64_t> size = ParseChunkSize(line);
    if (!size) throw HttpError(400, "A chunk must start with: HEX-SIZE[;name[=value]]");
    Expect(*size);
    if (*size == 0) state_ = State::kTrailers;
  } else if (state_ == State::kChunkEnd) {
    if (!line.empty()) throw HttpError(400, "A chunk is longer than its size says.");
    state_ = State::kChunkSize;
  } else if (line.empty()) {
    state_ = State::kDone;
  } else {
    CheckFieldLine(line);  // Trailers are checked, and then dropped.
    trailer_size_ += line.size();
    if (trailer_size_ > RequestParser::kMaxHeaderBlock) {
      throw HttpError(431, "The trailer fields are larger than 64 KiB.");
    }
  }
}

}  // namespace web
