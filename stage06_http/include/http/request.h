// Request is one parsed request. It is a plain value that owns all its text. A handler
// borrows it for the length of the call, on whichever thread that runs.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/message/url.h"

namespace web {

// The header fields: one copy of the head, and where each name and value lies in it.
// That takes two allocations, where a map of strings would take three for each field.
struct Fields {
  struct Span {
    uint32_t start;
    uint32_t size;
  };
  struct Field {
    Span name;
    Span value;
  };

  // The value of the field `name`, in any case. If it was sent more than once, its values
  // joined by ", ", which means the same (RFC 9110, 5.3).
  std::optional<std::string> Get(std::string_view name) const;

  std::string head;
  std::vector<Field> list;
};

struct Request {
  // The body's fields. Throws HttpError 415 if it is not a form.
  Form ReadForm() const;

  std::optional<std::string> Cookie(std::string_view name) const;

  // Whether a browser says that a page of another site made it send this.
  bool IsFromAnotherSite() const;

  // From the head.
  std::string method;
  std::string path;   // Decoded and resolved, or "*" for OPTIONS *.
  std::string query;  // As it was sent, without the "?".
  std::string host;
  bool is_http_1_0 = false;
  bool keep_alive = false;
  bool expects_continue = false;
  bool is_chunked = false;
  uint64_t content_length = 0;
  Fields fields;

  // From the session.
  std::string body;
  std::string client;  // Its IP address.
  // When the head had arrived. If that is not known, later than anything.
  std::chrono::steady_clock::time_point received_at =
      std::chrono::steady_clock::time_point::max();
};

// `peer`, unless that is the trusted proxy and it names the client that it speaks for.
std::string ClientAddress(const Request& request, const std::string& peer,
                          const std::string& trusted_proxy);

}  // namespace web
