// The static functions of Response, which fill one in for the common cases.
#include <fmt/format.h>

#include "http/request.h"
#include "http/response.h"
#include "http/support/checks/cross_site_check.h"
#include "http/support/text.h"

namespace web {

using namespace std::literals;

namespace {

Response MakeResponse(int status, std::string_view type, std::string text) {
  Response response{.status = status, .text = std::move(text)};
  response.Add("Content-Type", type);
  if (status == 503) response.Add("Retry-After", "1");
  return response;
}

// RFC 9110, 7.8.
std::optional<Response> CheckUpgrade(const Request& request, std::string_view name,
                                     Origins origins) {
  const bool is_asked =
      !request.is_http_1_0 && request.method != "HEAD"sv &&
      ListHas(request.fields.Get("Connection").value_or(""), "upgrade") &&
      ListHas(request.fields.Get("Upgrade").value_or(""), name);
  if (!is_asked) {
    return Response::Error(426, fmt::format("This address speaks only {}.", name))
        .Add("Upgrade", name)
        .Add("Connection", "Upgrade");
  }
  // Any page on the web can make a browser open a WebSocket to us, with our cookies.
  if (origins == Origins::kOwnSite && IsFromAnotherSite(request)) {
    return Response::Error(403, "Another site sent this request.");
  }
  return std::nullopt;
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

}  // namespace web
