#include "reply_reader.h"

#include <strings.h>

#include <algorithm>
#include <charconv>

namespace web {

namespace {

constexpr size_t kLongestLine = 64 * 1024;

bool Same(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

template <typename Number>
bool ReadNumber(std::string_view text, Number& number, int base = 10) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base);
  return error == std::errc() && stop == end;
}

}  // namespace

ReplyReader::Result ReplyReader::Read(std::string_view& input) {
  while (!input.empty()) {
    if (state_ == State::kUntilClose) {
      input.remove_prefix(input.size());
    } else if (state_ == State::kBody || state_ == State::kChunk) {
      const size_t size = std::min<uint64_t>(remaining_, input.size());
      input.remove_prefix(size);
      remaining_ -= size;
      if (remaining_ > 0) break;
      if (state_ == State::kBody) return Complete();
      state_ = State::kChunkEnd;
    } else {
      const size_t end = input.find("\r\n");
      if (end == std::string_view::npos) {
        return input.size() > kLongestLine ? Result::kMalformed : Result::kNeedMore;
      }
      const Result result = OnLine(input.substr(0, end));
      input.remove_prefix(end + 2);
      if (result != Result::kNeedMore) return result;
    }
  }
  return Result::kNeedMore;
}

ReplyReader::Result ReplyReader::OnLine(std::string_view line) {
  switch (state_) {
    case State::kStatus: return OnStatus(line);
    case State::kHeaders: return line.empty() ? OnEndOfHeaders() : OnHeader(line);
    case State::kChunkSize:
      if (!ReadNumber(line.substr(0, line.find(';')), remaining_, 16)) break;
      return GoTo(remaining_ > 0 ? State::kChunk : State::kTrailers);
    case State::kChunkEnd:
      if (!line.empty()) break;
      return GoTo(State::kChunkSize);
    case State::kTrailers: return line.empty() ? Complete() : Result::kNeedMore;
    default: break;
  }
  return Result::kMalformed;
}

ReplyReader::Result ReplyReader::OnStatus(std::string_view line) {
  if (line.size() < 12 || !line.starts_with("HTTP/1.") ||
      !ReadNumber(line.substr(9, 3), status_)) {
    return Result::kMalformed;
  }
  closes_ = line.starts_with("HTTP/1.0");
  body_state_ = State::kUntilClose;
  return GoTo(State::kHeaders);
}

ReplyReader::Result ReplyReader::OnHeader(std::string_view line) {
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return Result::kMalformed;
  const std::string_view name = line.substr(0, colon);
  const std::string_view value = Trimmed(line.substr(colon + 1));
  if (Same(name, "Content-Length") && body_state_ != State::kChunkSize) {
    if (!ReadNumber(value, remaining_)) return Result::kMalformed;
    body_state_ = State::kBody;
  } else if (Same(name, "Transfer-Encoding") && Same(value, "chunked")) {
    body_state_ = State::kChunkSize;
  } else if (Same(name, "Connection")) {
    closes_ = Same(value, "close");
  }
  return Result::kNeedMore;
}

ReplyReader::Result ReplyReader::OnEndOfHeaders() {
  if (status_ < 200) return GoTo(State::kStatus);  // The real reply is still to come.
  const bool is_empty = body_state_ == State::kBody && remaining_ == 0;
  return is_empty || status_ == 204 || status_ == 304 ? Complete() : GoTo(body_state_);
}

ReplyReader::Result ReplyReader::GoTo(State state) {
  state_ = state;
  return Result::kNeedMore;
}

ReplyReader::Result ReplyReader::Complete() {
  state_ = State::kStatus;
  return Result::kComplete;
}

}  // namespace web
