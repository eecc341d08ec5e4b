// HostCheck is middleware against DNS rebinding. The owner of evil.example can point that
// name at 127.0.0.1, and a browser then lets that site's pages read from this server.
// Such a request says "Host: evil.example", so we answer only for names that we expect.
//
//     site.checks.push_back(HostCheck({"www.example.org"}));
//
// It does not change after it is made, so any thread may call it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/request.h"
#include "http/response.h"

namespace web {

class HostCheck {
 public:
  // IP addresses, names without a dot, and localhost with its subdomains always pass.
  // Each of `allowed` adds a name ("example.org"), the subdomains of a name
  // ("*.example.org"), or every name ("*"). Anything else throws std::invalid_argument.
  explicit HostCheck(const std::vector<std::string>& allowed = {});

  // Returns 421 for any other name. A request from the trusted proxy always passes,
  // since the proxy decides which names the site has.
  std::optional<Response> operator()(const Request& request) const;

 private:
  bool IsAllowed(std::string_view name) const;

  std::vector<std::string> patterns_{"*.localhost"};
};

}  // namespace web
