// RequestParser reads the head of one request: the request line, then the header fields
// up to an empty line. It is a state machine with no I/O. Bytes may arrive in pieces of
// any size; it gives the same result, and looks at each byte only once or twice.
//
//     kRequestLine --line--> kFields --empty line--> kDone
//
// The Exchange owns it, and one thread at a time uses it.
#pragma once

#include <optional>
#include <string_view>

#include "buffer/buffer.h"
#include "http/request.h"

namespace web {

class RequestParser {
 public:
  static constexpr size_t kMaxRequestLine = 8 * 1024;   // Without its line end.
  static constexpr size_t kMaxHeaderBlock = 64 * 1024;  // With all its line ends.
  static constexpr size_t kMaxFields = 100;

  // Returns true once the head is complete, and only then consumes it. Until then, pass
  // the same buffer again whenever it has more. Throws HttpError for a bad head.
  bool Parse(Buffer& input);

  // Complete once Parse() has returned true.
  Request& request() { return request_; }

 private:
  friend class RequestLine;  // Tests ParseRequestLine() without Parse().

  enum class State { kRequestLine, kFields, kDone };

  std::optional<std::string_view> NextLine(std::string_view input);
  void NoteIfMethodIsHead(std::string_view line);
  void CheckSize(size_t size) const;
  void ParseRequestLine(std::string_view line);
  void ParseTarget(std::string_view target);
  void ParseField(std::string_view line, const char* head);

  State state_ = State::kRequestLine;
  Request request_;
  // Offsets into the input. Pointers would dangle when the buffer grows.
  size_t line_start_ = 0;
  size_t scanned_ = 0;  // There is no line end from line_start_ up to here.
  size_t fields_start_ = 0;
};

// Fills in what the fields say about the request itself: its host, how its body is
// framed, and whether the connection stays open. Throws HttpError if they disagree.
void InterpretFields(Request& request);

// The size of the name in "Name: value". Throws HttpError 400 if `line` is not a field.
size_t CheckFieldLine(std::string_view line);

}  // namespace web
