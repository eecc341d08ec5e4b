// The check against cross-site request forgery (CSRF). Any page on the web can make a
// browser send a form to this server. Only our own pages may change things.
// These functions keep no state, so any thread may call them.
#pragma once

#include <optional>

#include "http/request.h"
#include "http/response.h"

namespace web {

// Whether a browser says that a page of another origin made it send `request`.
bool IsFromAnotherSite(const Request& request);

// Middleware. Returns 403 for such a request, unless its method is GET, HEAD or OPTIONS.
std::optional<Response> RefuseCrossSite(const Request& request);

}  // namespace web
