// Request is one parsed request. It is a plain value that owns all its text. A handler
// borrows it for the length of the call, on whichever thread that runs.
#pragma once

#include <any>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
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

  // The value of the field `name`, in upper or lower case. If it was sent more than once,
  // its values joined by ", ", which means the same (RFC 9110, 5.3).
  std::optional<std::string> Get(std::string_view name) const;
  std::string_view Text(Span span) const { return {head.data() + span.start, span.size}; }

  std::string head;
  std::vector<Field> list;
};

struct Request {
  // The body's fields. Throws HttpError 415 if it is not a form.
  Form ReadForm() const;

  // For the pattern "/posts/:id" and the path "/posts/7", Param("id") is "7".
  // Throws std::logic_error if the route's pattern has no such parameter.
  const std::string& Param(const std::string& name) const;
  // For "?q=a+b", Query("q") is "a b". Of two with one name, the first counts.
  std::optional<std::string> Query(const std::string& name) const;
  // The first cookie of that name, and all of them.
  std::optional<std::string> Cookie(std::string_view name) const;
  std::vector<std::string> Cookies(std::string_view name) const;

  // A check attaches a value, such as the user, and the handler finds it by its type.
  // The value is destroyed when the request is over and no pool has a job for it.
  void Attach(std::any value) { attachments.push_back(std::move(value)); }
  template <typename Value>
  const Value& Attached() const {
    for (const std::any& any : attachments) {
      if (const Value* value = std::any_cast<Value>(&any)) return *value;
    }
    throw std::logic_error("no check has attached a value of the type asked for");
  }

  // From the head.
  std::string method;
  std::string path;   // Decoded and resolved, or "*" for OPTIONS *.
  std::string query;  // As it was sent, without the "?".
  std::string host;
  bool is_http_1_0 = false;
  bool keep_alive = false;
  bool expects_continue = false;
  bool is_chunked = false;
  bool is_conditional = false;  // It has a field whose name starts with "If-".
  uint64_t content_length = 0;
  Fields fields;

  // From the session.
  std::string body;
  std::map<std::string, std::string> parameters;
  std::vector<std::any> attachments;
  std::string client;  // Its IP address.
  bool is_from_trusted_proxy = false;
  // When the head arrived, or the latest possible time if that is not known.
  std::chrono::steady_clock::time_point received_at =
      std::chrono::steady_clock::time_point::max();
};

// `peer`, unless that is the trusted proxy and it names the client that it speaks for.
std::string ClientAddress(const Request& request, const std::string& peer,
                          const std::string& trusted_proxy);

}  // namespace web
