#include "http/router.h"

#include <algorithm>
#include <stdexcept>

namespace web {

using namespace std::literals;

namespace {

constexpr std::string_view kKnownMethods[] = {"GET",    "HEAD",    "POST",  "PUT",
                                              "DELETE", "OPTIONS", "PATCH", "TRACE"};

}  // namespace

Route& Route::AddCheck(RequestCheck check) {
  checks.push_back(std::move(check));
  return *this;
}

Route& Route::AddBlockingCheck(ThreadPool& workers, RequestCheck check) {
  if (check_pool != nullptr && check_pool != &workers) {
    throw std::invalid_argument("the blocking checks of a route must share one pool");
  }
  check_pool = &workers;
  blocking_checks.push_back(std::move(check));
  return *this;
}

Route& Route::AddWrapper(Wrapper wrapper) {
  if (!handler) throw std::invalid_argument("an upload or a late route takes no wrapper");
  handler = [wrapper = std::move(wrapper), next = handler](const Request& request) {
    return wrapper(request, next);
  };
  return *this;
}

Route& Route::LimitBody(uint64_t bytes) {
  max_body = bytes;
  return *this;
}

Route& Route::IgnoreBody() {
  keeps_body = false;
  return *this;
}

Route& Router::Add(std::string method, std::string pattern, Handler handler) {
  CheckRouteMethod(method);
  const bool keeps_body = method != "GET";
  return routes_.emplace_back(Route{.method = std::move(method),
                                    .pattern = PathPattern(std::move(pattern)),
                                    .handler = std::move(handler),
                                    .keeps_body = keeps_body});
}

Route& Router::AddBlocking(std::string method, std::string pattern, ThreadPool& pool,
                           Handler handler) {
  Route& route = Add(std::move(method), std::move(pattern), std::move(handler));
  route.pool = &pool;
  return route;
}

Route& Router::AddLate(std::string method, std::string pattern, LateHandler handler) {
  Route& route = Add(std::move(method), std::move(pattern), nullptr);
  route.late_handler = std::move(handler);
  return route;
}

Route& Router::AddUpload(std::string method, std::string pattern, ThreadPool& pool,
                         uint64_t max_body, SinkOpener open_sink) {
  Route& route = AddBlocking(std::move(method), std::move(pattern), pool, nullptr);
  route.open_sink = std::move(open_sink);
  return route.LimitBody(max_body);
}

const PathPattern* Router::FirstMatch(std::string_view path) const {
  for (const Route& route : routes_) {
    if (route.pattern.Matches(path)) return &route.pattern;
  }
  return nullptr;
}

const Route* Router::Find(const Request& request) const {
  const PathPattern* const pattern = FirstMatch(request.path);
  if (pattern == nullptr) return nullptr;
  const std::string_view method = request.method == "HEAD"sv ? "GET"sv : request.method;
  for (const Route& route : routes_) {
    if (route.pattern == *pattern && route.method == method) return &route;
  }
  return nullptr;
}

Response Router::AnswerUnrouted(const Request& request) const {
  if (std::ranges::count(kKnownMethods, request.method) == 0) {
    return Response::Error(501, "This server does not know that method.");
  }
  if (request.path == "*") return {};  // OPTIONS * only asks whether the server is up.
  const PathPattern* const pattern = FirstMatch(request.path);
  if (pattern == nullptr) return Response::NotFound();

  std::string allowed;
  for (const Route& route : routes_) {
    if (route.pattern != *pattern) continue;
    allowed += route.method == "GET" ? "GET, HEAD, " : route.method + ", ";
  }
  allowed += "OPTIONS";
  if (request.method == "OPTIONS") return Response{}.Add("Allow", allowed);
  return Response::Error(405, "This address does not take that method.")
      .Add("Allow", allowed);
}

}  // namespace web
