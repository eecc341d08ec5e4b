#include "http/support/checks/cross_site_check.h"

#include <string>

#include "http/support/text.h"

namespace web {

namespace {

// Behind a proxy we cannot tell which scheme the browser used, so either is accepted.
// An origin leaves out its scheme's default port, which Host may include.
bool OriginNamesHost(const std::string& origin, const std::string& host) {
  const auto matches = [&](const std::string& scheme, const std::string& default_port) {
    return EqualsIgnoringCase(origin, scheme + host) ||
           EqualsIgnoringCase(origin + default_port, scheme + host);
  };
  return matches("http://", ":80") || matches("https://", ":443");
}

}  // namespace

// The rule is that of Go's http.CrossOriginProtection. No page can set either field.
bool IsFromAnotherSite(const Request& request) {
  // Browsers send this field to HTTPS sites and to localhost. "none" means that the user
  // started the request, as with a bookmark.
  const std::string site = request.fields.Get("Sec-Fetch-Site").value_or("");
  if (!site.empty()) return site != "same-origin" && site != "none";

  // They send Origin with every POST, PUT and DELETE. A program such as curl sends none.
  const std::optional<std::string> origin = request.fields.Get("Origin");
  return origin && !OriginNamesHost(*origin, request.host);
}

std::optional<Response> RefuseCrossSite(const Request& request) {
  const std::string_view method = request.method;
  const bool only_reads = method == "GET" || method == "HEAD" || method == "OPTIONS";
  if (only_reads || !IsFromAnotherSite(request)) return std::nullopt;
  return Response::Error(403, "Another site sent this request.");
}

}  // namespace web
