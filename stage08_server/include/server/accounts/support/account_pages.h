// What users see of accounts: the two forms, the welcome page, and the status and the
// words for each refusal. Any thread may call the free functions.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "http/http_error.h"
#include "http/router.h"
#include "server/accounts/accounts.h"
#include "server/accounts/support/fair_queue.h"
#include "server/support/pages/layout.h"

namespace web {

struct FormPage {
  const char* path;
  const char* title;
  PageFile file;
};
extern const FormPage kRegisterForm;
extern const FormPage kLoginForm;

// One form that a client has sent.
struct Attempt {
  std::string name;
  std::string password;
  std::string client;     // See ClientNetwork().
  std::string next_page;  // Where to go after the login. It is always on this site.
  bool is_from_browser = false;
};

// Adds the routes of forms. It is needed only until the last Add() has returned.
class AccountForms {
 public:
  using Submit = std::function<Response(const Attempt&)>;

  AccountForms(Router& router, const Layout& layout, ThreadPool& hashing_pool);

  // GET shows the form. POST waits for its client's turn on the pool, and calls `submit`.
  // If that throws AccountError or SqlError, the form is shown again with the reason.
  void Add(const FormPage& page, Submit submit);

 private:
  Router& router_;
  const Layout& layout_;
  std::shared_ptr<FairQueue> queue_;
};

Response WelcomePage(const Layout& layout, const User& user);
// The navigation's "Log in", or its name and "Log out", as a piece of HTML.
Response LoginState(const std::optional<User>& user);

// Whether a browser is asking for a page to show. Scripts and curl accept "*/*".
bool IsPageVisit(const Request& request);
// The address of the login form that afterwards leads back to this request's page.
std::string LoginAddressFor(const Request& request);

// After a 303 the browser sends a GET, so reloading the page does not post again.
Response SeeOther(std::string_view location);

// Logs `error`, and returns the 503 that the user sees in its place.
HttpError DatabaseFailure(const SqlError& error);

}  // namespace web
