// The cookie that carries a login's token. Any thread may call these functions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "http/request.h"
#include "http/response.h"

namespace web {

// Returns `response` with a Set-Cookie field. An empty token deletes the cookie.
Response WithLoginCookie(Response response, std::string_view token, bool secure);

// The cookies that could be ours. There can be several: browsers send a host's cookies to
// all its ports, and another program on this host may also call its cookie "session".
std::vector<std::string> LoginTokens(const Request& request);

}  // namespace web
