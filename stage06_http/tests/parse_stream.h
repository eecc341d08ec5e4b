// Runs both parsers over a stream of requests, as a session would but with no socket.
// The split test and the fuzzer share it.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <vector>

#include "http/http_error.h"
#include "http/message/body_parser.h"
#include "http/message/request_parser.h"

namespace web {

struct ParsedStream {
  std::vector<Request> requests;  // The complete ones.
  int refusal = 0;                // The status that ended the stream, if one did.

  // All that a handler could see, as text that can be compared.
  std::string Describe() const {
    std::string text;
    for (const Request& r : requests) {
      text += fmt::format("{}|{}|{}|{}|{:d}{:d}{:d}{:d}|{}|{}|", r.method, r.path,
                          r.query, r.host, r.is_http_1_0, r.keep_alive,
                          r.expects_continue, r.is_chunked, r.content_length, r.body);
      for (const auto& [name, value] : r.fields.list) {
        text += r.fields.head.substr(name.start, name.size) + "=" +
                r.fields.head.substr(value.start, value.size) + "|";
      }
    }
    return text + std::to_string(refusal);
  }
};

// `next_size` says how many bytes arrive next: at least one.
inline ParsedStream ParseStream(std::string_view bytes,
                                const std::function<size_t()>& next_size) {
  constexpr uint64_t kBodyLimit = 100'000;
  ParsedStream result;
  Buffer input;
  RequestParser head;
  std::optional<BodyParser> body;
  try {
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, next_size());
      bytes.remove_prefix(piece.size());
      input.Append(piece);
      while (body || head.Parse(input)) {
        if (!body) body.emplace(head.request(), kBodyLimit);
        if (!body->Parse(input, head.request().body)) break;
        result.requests.push_back(std::move(head.request()));
        head = {};
        body.reset();
      }
    }
  } catch (const HttpError& error) {
    result.refusal = error.status();
  }
  return result;
}

inline ParsedStream ParseStream(std::string_view bytes) {
  return ParseStream(bytes, [] { return std::string_view::npos; });
}

}  // namespace web
