#include "http/router.h"

#include <algorithm>

namespace web {

using namespace std::literals;

namespace {

constexpr std::string_view kKnownMethods[] = {"GET",    "HEAD",    "POST",  "PUT",
                                              "DELETE", "OPTIONS", "PATCH", "TRACE"};

bool Matches(std::string_view pattern, std::string_view path) {
  if (!pattern.ends_with('*')) return path == pattern;
  return path.starts_with(pattern.substr(0, pattern.size() - 1));
}

// Any page on the web can make a browser post to us. Only ours may change things.
bool IsForged(const Request& request) {
  const std::string_view method = request.method;
  return method != "GET" && method != "HEAD" && method != "OPTIONS" &&
         request.IsFromAnotherSite();
}

}  // namespace

void Router::Add(std::string method, std::string path, Handler handler) {
  routes_.push_back({std::move(method), std::move(path), std::move(handler)});
}

void Router::AddBlocking(std::string method, std::string path, ThreadPool& pool,
                         Handler handler) {
  routes_.push_back({std::move(method), std::move(path), std::move(handler), &pool});
}

void Router::AddUpload(std::string method, std::string path, ThreadPool& pool,
                       uint64_t max_body, SinkOpener open_sink) {
  routes_.push_back(
      {std::move(method), std::move(path), {}, &pool, std::move(open_sink), max_body});
}

const std::string* Router::OwningPath(std::string_view path) const {
  for (const Route& route : routes_) {
    if (Matches(route.path, path)) return &route.path;
  }
  return nullptr;
}

const Route* Router::Find(const Request& request) const {
  const std::string* const path = OwningPath(request.path);
  if (path == nullptr || IsForged(request)) return nullptr;
  const std::string_view method = request.method == "HEAD"sv ? "GET"sv : request.method;
  for (const Route& route : routes_) {
    if (route.path == *path && route.method == method) return &route;
  }
  return nullptr;
}

Response Router::AnswerUnrouted(const Request& request) const {
  if (std::ranges::count(kKnownMethods, request.method) == 0) {
    return Response::Error(501, "This server does not know that method.");
  }
  if (IsForged(request)) return Response::Error(403, "Another site sent this request.");
  if (request.path == "*") return {};  // OPTIONS * only asks whether we are here.
  const std::string* const path = OwningPath(request.path);
  if (path == nullptr) return Response::NotFound();

  std::string allowed;
  for (const Route& route : routes_) {
    if (route.path != *path) continue;
    allowed += route.method == "GET" ? "GET, HEAD, " : route.method + ", ";
  }
  allowed += "OPTIONS";
  if (request.method == "OPTIONS") return Response{}.Add("Allow", allowed);
  return Response::Error(405, "This address does not take that method.")
      .Add("Allow", allowed);
}

}  // namespace web
