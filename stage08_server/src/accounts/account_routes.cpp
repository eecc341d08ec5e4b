#include "server/accounts/account_routes.h"

#include <fmt/core.h>

#include "http/http_error.h"
#include "server/accounts/support/names.h"
#include "server_pages.h"

namespace web {

namespace {

constexpr std::string_view kCookie = "session";

struct FormPage {
  std::string_view title;
  PageFile source;
};
constexpr FormPage kRegister = {"Register", server_pages::kRegisterHtml};
constexpr FormPage kLogin = {"Log in", server_pages::kLoginHtml};

Response ShowForm(const Layout& layout, const FormPage& page, std::string_view name = "",
                  const char* error = "", int status = 200) {
  if (!IsPrintable(name)) name = "";
  Response response = layout.Page(
      page.title, Markup::Fill(page.source, {{"username", name}, {"error", error}}),
      status);
  if (status == 429) {
    response.Add("Retry-After", std::to_string(LoginThrottle::kWindow.count()));
  }
  return response;
}

// 303 has the browser follow with a GET, so that reloading does not post again.
Response SeeOther(std::string_view location) {
  return Response::Redirect(303, location).Add("Cache-Control", "no-store");
}

// An empty token deletes the cookie. HttpOnly hides it from scripts, and SameSite keeps
// it out of other sites' posts.
Response WithCookie(Response response, std::string_view token, bool secure) {
  const int64_t lifetime = token.empty() ? 0 : Accounts::kLoginLifetime.count();
  return response.Add("Set-Cookie",
                      fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}",
                                  kCookie, token, lifetime, secure ? "; Secure" : ""));
}

// `attempt` returns a token or throws HttpError, as Register() and LogIn() do.
Response Submit(const Layout& layout, const Request& request, const FormPage& page,
                bool secure, const std::function<std::string(Form&)>& attempt) {
  Form form = request.ReadForm();
  try {
    return WithCookie(SeeOther("/welcome"), attempt(form), secure);
  } catch (const HttpError& error) {
    return ShowForm(layout, page, form["username"], error.what(), error.status());
  }
}

}  // namespace

std::optional<User> UserOf(const Request& request, Accounts& accounts) {
  const std::optional<std::string> token = request.Cookie(kCookie);
  return token ? accounts.FindUser(*token) : std::nullopt;
}

void AddAccountRoutes(Router& router, Layout& layout, Accounts& accounts,
                      ThreadPool& hashing, ThreadPool& waiting, bool secure_cookies) {
  router.Add("GET", "/register",
             [&](const Request&) { return ShowForm(layout, kRegister); });
  router.AddBlocking(
      "POST", "/register", hashing, [&, secure_cookies](const Request& post) {
        return Submit(layout, post, kRegister, secure_cookies, [&](Form& form) {
          return accounts.Register(form["username"], form["password"]);
        });
      });

  router.Add("GET", "/login", [&](const Request&) { return ShowForm(layout, kLogin); });
  router.AddBlocking("POST", "/login", hashing, [&, secure_cookies](const Request& post) {
    return Submit(layout, post, kLogin, secure_cookies, [&](Form& form) {
      return accounts.LogIn(form["username"], form["password"], post.client);
    });
  });

  router.AddBlocking("GET", "/welcome", waiting, [&](const Request& request) {
    const std::optional<User> user = UserOf(request, accounts);
    if (!user) return SeeOther("/login");
    return layout.Page("Welcome",
                       Markup::Fill(server_pages::kWelcomeHtml,
                                    {{"name", user->name}, {"cards", layout.cards()}}));
  });

  layout.AddLoginState();
  router.AddBlocking("GET", "/_/account", waiting, [&](const Request& request) {
    const std::optional<User> user = UserOf(request, accounts);
    const Markup state =
        user ? Markup::Fill(server_pages::kNavLoggedInHtml, {{"name", user->name}})
             : Markup::Fill(server_pages::kNavLoggedOutHtml);
    return Response::Html(state.html()).Add("Cache-Control", "no-store");
  });

  router.AddBlocking("POST", "/logout", waiting, [=, &accounts](const Request& request) {
    if (const auto token = request.Cookie(kCookie)) accounts.LogOut(*token);
    return WithCookie(SeeOther("/"), "", secure_cookies);
  });
}

}  // namespace web
