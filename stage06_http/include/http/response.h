// Response is what a handler returns. It is a plain value, free to move between threads.
// The session adds Date, Content-Length and Connection when it writes it, and
// "Cache-Control: no-cache" unless the handler has added its own Cache-Control.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "epoll/output_queue.h"
#include "epoll/protocol.h"

namespace web {

class BodyStream;
struct Request;

// Writes the next piece of a streamed body, or ends it, or does nothing if it has nothing
// yet. It must not block. It is destroyed when the body ends or the client goes.
using Producer = std::function<void(BodyStream&)>;

enum class Origins { kOwnSite, kAnySite };

struct Response {
  // Text(), Html() and Error() add Retry-After to a 503.
  static Response Text(std::string text, int status = 200);
  static Response Html(std::string html, int status = 200);
  static Response Redirect(int status, std::string_view location);
  // The session makes the page for this, and logs the reason.
  static Response Error(int status, std::string reason);
  static Response NotFound() { return Error(404, "There is nothing at this address."); }

  // A body of unknown length. A feed has no end of its own, so shutdown ends it.
  static Response Stream(std::string_view type, Producer producer);
  static Response Feed(std::string_view type, Producer producer);
  // 101, after which the connection belongs to the Protocol that `make` returns. But 426
  // if `request` did not ask for `name`, and 403 if it comes from outside `origins`.
  static Response Upgrade(const Request& request, std::string_view name,
                          ProtocolFactory make, Origins origins = Origins::kOwnSite);

  // Adds a field. Throws if `value` has a control character, such as a newline.
  Response& Add(std::string_view name, std::string_view value);

  bool MayHaveBody() const { return status >= 200 && status != 204 && status != 304; }
  uint64_t body_size() const { return text.size() + file.size; }

  int status = 200;
  std::string fields{};  // Whole lines: "Name: value\r\n".
  std::string text{};    // The body is this, and then `file`.
  Slice file{};
  std::string error{};  // The reason, if Error() made it.
  Producer producer{};
  ProtocolFactory upgrade{};
  bool is_endless = false;
  bool has_cache_control = false;  // Whether Add() was given that field.
  bool start_sent = false;  // Whether the session has sent kReplyStart ahead of it.
};

// Every reply starts with these bytes.
inline constexpr std::string_view kReplyStart = "HTTP/1.1 ";

// "Not Found" for 404, and so on.
std::string_view StatusPhrase(int status);

// Queues the status line and the fields. `connection` is that field's value, or empty.
void WriteHead(const Response& response, std::string_view connection,
               OutputQueue& output);

}  // namespace web
