// Makes requests without the parser, so that a test works while that is being rewritten.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "http/http_error.h"
#include "http/request.h"

namespace web {

using FieldList = std::vector<std::pair<std::string, std::string>>;

inline Request MakeRequest(std::string method, std::string path,
                           const FieldList& fields = {}) {
  Request request;
  request.method = std::move(method);
  request.path = std::move(path);
  const auto store = [&head = request.fields.head](const std::string& text) {
    head += text;
    return Fields::Span{static_cast<uint32_t>(head.size() - text.size()),
                        static_cast<uint32_t>(text.size())};
  };
  for (const auto& [name, value] : fields) {
    request.fields.list.push_back({store(name), store(value)});
    if (name.starts_with("If-")) request.is_conditional = true;
  }
  return request;
}

constexpr int kAccepted = 0;

// The status of the HttpError that `call` throws, or kAccepted if it throws none.
template <typename Function>
int RefusalOf(Function call) {
  try {
    call();
    return kAccepted;
  } catch (const HttpError& error) {
    return error.status();
  }
}

}  // namespace web
