// HttpSite is what all the sessions of one server share. It must outlive them, and must
// not change once the server has started.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "http/router.h"
#include "http/support/checks/cross_site_check.h"
#include "http/support/replies.h"

namespace web {

struct HttpSite {
  Router router{};

  // Middleware for the whole site. The checks run before the route is looked up, and the
  // first wrapper is the outermost.
  std::vector<RequestCheck> checks{RefuseCrossSite};
  std::vector<Wrapper> wrappers{};
  std::vector<Filter> filters{};

  // Makes the page for Response::Error() from its status and reason. It must not block.
  std::function<std::string(const Request&, int, std::string_view)> error_page =
      PlainErrorPage;
  size_t keep_alive_max = 0;    // Requests on one connection; 0 for no limit.
  std::string trusted_proxy{};  // The one IP address whose X-Forwarded-For is believed.
};

}  // namespace web
