#include "http/response.h"

#include <fmt/format.h>

#include <utility>

#include "http/support/http_date.h"
#include "http/support/replies.h"
#include "http/support/text.h"

namespace web {

namespace {

Response MakeResponse(int status, std::string_view type, std::string text) {
  Response response{.status = status, .text = std::move(text)};
  response.Add("Content-Type", type);
  if (status == 503) response.Add("Retry-After", "1");
  return response;
}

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

Response Response::Text(std::string text, int status) {
  return MakeResponse(status, "text/plain; charset=utf-8", std::move(text));
}

Response Response::Html(std::string html, int status) {
  return MakeResponse(status, "text/html; charset=utf-8", std::move(html));
}

Response Response::Redirect(int status, std::string_view location) {
  return Response{status}.Add("Location", location);
}

Response Response::Error(int status, std::string reason) {
  Response response = Html("", status);
  response.error = std::move(reason);
  return response;
}

Response Response::Stream(std::string_view type, Producer producer) {
  // Without the second field, nginx would hold pieces back until its buffer is full.
  return Response{.producer = std::move(producer)}
      .Add("Content-Type", type)
      .Add("X-Accel-Buffering", "no");
}

Response Response::Feed(std::string_view type, Producer producer) {
  Response response = Stream(type, std::move(producer));
  response.is_endless = true;
  return response;
}

Response Response::Upgrade(const Request& request, std::string_view name,
                           ProtocolFactory make, Origins origins) {
  if (auto refusal = CheckUpgrade(request, name, origins)) return std::move(*refusal);
  return Response{.status = 101, .upgrade = std::move(make)}.Add("Upgrade", name);
}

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
