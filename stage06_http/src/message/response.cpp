#include "http/response.h"

#include <fmt/format.h>

#include <utility>

#include "http/support/http_date.h"
#include "http/support/text.h"

namespace web {

namespace {

// The date changes only once a second, so each thread keeps its text.
std::string_view CurrentDate() {
  thread_local time_t second = 0;
  thread_local std::string text;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (std::exchange(second, now.tv_sec) != now.tv_sec) text = FormatHttpDate(second);
  return text;
}

}  // namespace

Response& Response::Add(std::string_view name, std::string_view value) {
  if (HasControl(name) || HasControl(value)) {
    throw std::invalid_argument("a control character in the field " + std::string(name));
  }
  if (EqualsIgnoringCase(name, "Cache-Control")) has_cache_control = true;
  fields.append(name).append(": ").append(value).append("\r\n");
  return *this;
}

void WriteHead(const Response& response, std::string_view connection,
               OutputQueue& output) {
  fmt::memory_buffer head;  // On the stack.
  const auto add = [&head](std::string_view text) { head.append(text); };
  if (!response.start_sent) add(kReplyStart);
  add(fmt::format_int(response.status).c_str());
  add(" ");
  add(StatusPhrase(response.status));
  add("\r\nDate: ");
  add(CurrentDate());
  if (response.MayHaveBody() && !response.producer) {
    add("\r\nContent-Length: ");
    add(fmt::format_int(response.body_size()).c_str());
  }
  if (!connection.empty()) {
    add("\r\nConnection: ");
    add(connection);
  }
  add("\r\n");
  add(response.fields);
  // Without this, a browser may guess how long it can show its copy without asking us.
  if (!response.has_cache_control) add("Cache-Control: no-cache\r\n");
  add("\r\n");
  output.Append(std::string_view(head.data(), head.size()));
}

}  // namespace web
