#include "server/accounts/support/login_cookie.h"

#include <fmt/format.h>

#include "server/accounts/accounts.h"

namespace web {

namespace {

constexpr std::string_view kCookie = "session";
constexpr std::ptrdiff_t kMostTokens = 8;  // Each one costs a query.

bool LooksLikeToken(const std::string& text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

}  // namespace

Response WithLoginCookie(Response response, std::string_view token, bool secure) {
  const int64_t lifetime = token.empty() ? 0 : Accounts::kLoginLifetime.count();
  // HttpOnly hides the cookie from scripts. SameSite keeps it out of other sites' posts.
  return response.Add("Set-Cookie",
                      fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}",
                                  kCookie, token, lifetime, secure ? "; Secure" : ""));
}

std::vector<std::string> LoginTokens(const Request& request) {
  std::vector<std::string> tokens = request.Cookies(kCookie);
  std::erase_if(tokens, [](const std::string& text) { return !LooksLikeToken(text); });
  // Browsers send cookies with longer paths first (RFC 6265, 5.4), and our path is "/".
  if (std::ssize(tokens) > kMostTokens) {
    tokens.erase(tokens.begin(), tokens.end() - kMostTokens);
  }
  return tokens;
}

}  // namespace web
