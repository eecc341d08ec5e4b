#include "server/accounts/account_routes.h"

#include <exception>
#include <string>

#include "http/http_error.h"
#include "server/accounts/support/account_pages.h"
#include "server/accounts/support/login_cookie.h"

namespace web {

namespace {

// A failed Register() can still mean that the user has the account: a double-click sends
// the form twice, and the reply to a COMMIT can be lost. Logging in finds that out.
std::string RegisterOrLogIn(Accounts& accounts, const Attempt& attempt) {
  std::exception_ptr failure;
  try {
    return accounts.Register(attempt.name, attempt.password);
  } catch (const AccountError& error) {
    if (error.reason != AccountError::kNameTaken || !attempt.is_from_browser) throw;
    failure = std::current_exception();
  } catch (const SqlError&) {
    failure = std::current_exception();
  }
  try {
    return accounts.LogIn(attempt.name, attempt.password, attempt.client);
  } catch (const AccountError&) {
    std::rethrow_exception(failure);
  }
}

}  // namespace

void AddAccountRoutes(Router& router, Layout& layout, Accounts& accounts,
                      ThreadPool& hashing_pool, ThreadPool& io_pool,
                      bool secure_cookies) {
  const auto logged_in = [&, secure_cookies](const Attempt& attempt,
                                             std::string_view token) {
    // This is a job of its own, so the login neither waits for it nor fails with it.
    io_pool.TrySubmit([&accounts] { accounts.DeleteSomeExpiredLogins(); });
    return WithLoginCookie(SeeOther(attempt.next_page), token, secure_cookies);
  };
  AccountForms forms(router, layout, hashing_pool);
  forms.Add(kRegisterForm, [&accounts, logged_in](const Attempt& attempt) {
    return logged_in(attempt, RegisterOrLogIn(accounts, attempt));
  });
  forms.Add(kLoginForm, [&accounts, logged_in](const Attempt& attempt) {
    return logged_in(attempt,
                     accounts.LogIn(attempt.name, attempt.password, attempt.client));
  });

  router.AddBlocking("GET", "/welcome", io_pool, [&](const Request& request) {
    const std::optional<User> user = UserOf(request, accounts);
    return user ? WelcomePage(layout, *user) : SeeOther("/login");
  });

  layout.AddLoginState();  // Its script asks for this route.
  router.AddBlocking("GET", "/_/account", io_pool, [&](const Request& request) {
    return LoginState(UserOf(request, accounts));
  });

  const auto log_out = [&, secure_cookies](const Request& request) {
    try {
      for (const std::string& token : LoginTokens(request)) accounts.LogOut(token);
    } catch (const SqlError& error) {
      throw DatabaseFailure(error);
    }
    return WithLoginCookie(SeeOther("/"), "", secure_cookies);
  };
  router.AddBlocking("POST", "/logout", io_pool, log_out).IgnoreBody();
}

std::optional<User> UserOf(const Request& request, Accounts& accounts) try {
  for (const std::string& token : LoginTokens(request)) {
    if (std::optional<User> user = accounts.FindUser(token)) return user;
  }
  return std::nullopt;
} catch (const SqlError& error) {
  throw DatabaseFailure(error);
}

RequestCheck NeedsLogin(Accounts& accounts) {
  return [&accounts](Request& request) -> std::optional<Response> {
    if (std::optional<User> user = UserOf(request, accounts)) {
      request.Attach(std::move(*user));
      return std::nullopt;
    }
    if (IsPageVisit(request)) return SeeOther(LoginAddressFor(request));
    throw HttpError(403, "Log in first.");
  };
}

}  // namespace web
