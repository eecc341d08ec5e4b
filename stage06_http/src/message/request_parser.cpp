#include "http/message/request_parser.h"

#include "http/http_error.h"
#include "http/support/text.h"

namespace web {

using namespace std::literals;

// Task 5 [ParserStates]: feed each whole line to the current state.
bool RequestParser::Parse(Buffer& input) {
  const std::string_view bytes = input.Peek();
  while (state_ != State::kDone) {
    const std::optional<std::string_view> line = NextLine(bytes);
    if (!line) return false;

    if (state_ == State::kRequestLine) {
      if (line->empty()) continue;  // Some clients send an empty line after a body.
      ParseRequestLine(*line);
      fields_start_ = line_start_;
      state_ = State::kFields;
    } else if (line->empty()) {
      state_ = State::kDone;
    } else {
      ParseField(*line, bytes.data());
    }
  }
  request_.fields.head = bytes.substr(0, line_start_);
  input.Consume(line_start_);
  InterpretFields(request_);
  return true;
}

// Returns the next whole line without its line end, and moves line_start_ past it.
std::optional<std::string_view> RequestParser::NextLine(std::string_view input) {
  // Go on from where we stopped, or a head sent byte by byte would take quadratic time.
  const size_t newline = input.find('\n', scanned_);
  const bool is_whole = newline != std::string_view::npos;
  scanned_ = is_whole ? newline + 1 : input.size();

  std::string_view line = input.substr(line_start_, scanned_ - line_start_ - is_whole);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (state_ == State::kRequestLine) NoteIfMethodIsHead(line);
  CheckSize(line.size());  // Of an unfinished line too: its end may never come.
  if (!is_whole) return std::nullopt;
  line_start_ = scanned_;
  return line;
}

// A reply to HEAD has no body, even if it refuses the request line itself.
void RequestParser::NoteIfMethodIsHead(std::string_view line) {
  if (line.starts_with("HEAD ")) request_.method = "HEAD";
}

void RequestParser::CheckSize(size_t size) const {
  if (state_ == State::kFields) {
    if (scanned_ - fields_start_ > kMaxHeaderBlock) {
      throw HttpError(431, "The header fields are larger than 64 KiB.");
    }
  } else if (line_start_ > kMaxRequestLine) {
    throw HttpError(400, "There is nothing but empty lines.");
  } else if (size > kMaxRequestLine) {
    throw HttpError(414, "The request line is longer than 8 KiB.");
  }
}

// Task 3 [RequestLine]: split "METHOD target HTTP/1.x", and check each part.
void RequestParser::ParseRequestLine(std::string_view line) {
  const std::string_view method = TakeUntil(line, ' ');
  const std::string_view target = TakeUntil(line, ' ');
  const std::string_view version = line;
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };

  if (method.empty() || kTokenBytes.Span(method) != method.size() ||
      version.size() != 8 || !version.starts_with("HTTP/") || !is_digit(version[5]) ||
      version[6] != '.' || !is_digit(version[7])) {
    throw HttpError(400, "The request line must be: METHOD /path HTTP/1.1");
  }
  if (version[5] != '1') {
    throw HttpError(505, "This server speaks HTTP/1.0 and HTTP/1.1.");
  }
  request_.method = method;
  request_.is_http_1_0 = version[7] == '0';
  ParseTarget(target);
}

void RequestParser::ParseTarget(std::string_view target) {
  if (request_.method == "CONNECT"sv) throw HttpError(501, "This server is not a proxy.");
  if (request_.method == "OPTIONS"sv && target == "*") {
    request_.path = target;
    return;
  }
  if (HasControl(target) || target.find('\t') != std::string_view::npos) {
    throw HttpError(400, "The target has a control character.");
  }
  target = TakeUntil(target, '#');  // A fragment means something only to the client.
  std::string_view path = TakeUntil(target, '?');
  request_.query = target;

  if (!path.starts_with('/')) {  // Then it must be a whole URL: http://host/path
    // Not https: a connection without TLS must not answer for it (RFC 9110, 7.4).
    const bool is_http = EqualsIgnoringCase(TakeUntil(path, '/'), "http:");
    if (is_http && TakeUntil(path, '/').empty()) request_.host = TakeUntil(path, '/');
    if (request_.host.empty() || request_.host.starts_with(':')) {
      throw HttpError(400, "The target must start with a slash.");
    }
  }
  request_.path = DecodePath(path);
}

void RequestParser::ParseField(std::string_view line, const char* head) {
  std::vector<Fields::Field>& list = request_.fields.list;
  if (list.size() == kMaxFields) throw HttpError(431, "There are more than 100 fields.");
  const size_t name_size = CheckFieldLine(line);
  const auto span = [head](std::string_view part) {
    return Fields::Span{static_cast<uint32_t>(part.data() - head),
                        static_cast<uint32_t>(part.size())};
  };
  if (EqualsIgnoringCase(line.substr(0, 3), "If-")) request_.is_conditional = true;
  list.reserve(24);  // A browser sends about 15.
  list.push_back(
      {span(line.substr(0, name_size)), span(Trim(line.substr(name_size + 1)))});
}

size_t CheckFieldLine(std::string_view line) {
  // No space may come before the name or the colon. A proxy in front of us might read
  // such a line differently, and then the two disagree on where a request ends.
  const size_t name_size = kTokenBytes.Span(line);
  if (name_size == 0 || name_size == line.size() || line[name_size] != ':' ||
      HasControl(line)) {
    throw HttpError(400, "A header field must be: Name: value");
  }
  return name_size;
}

}  // namespace web
