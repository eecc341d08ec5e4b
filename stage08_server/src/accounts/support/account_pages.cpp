#include "server/accounts/support/account_pages.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "http/support/replies.h"
#include "log/logger.h"
#include "server/accounts/support/names.h"
#include "server_pages.h"

namespace web {

const FormPage kRegisterForm = {"/register", "Register", server_pages::kRegisterHtml};
const FormPage kLoginForm = {"/login", "Log in", server_pages::kLoginHtml};

namespace {

constexpr uint64_t kLargestForm = 16 * 1024;
constexpr size_t kLongestQuery = 2900;  // A proxy has little room for a Location field.

bool AcceptsHtml(const Request& request) {
  return request.fields.Get("Accept").value_or("").find("text/html") != std::string::npos;
}

// Anyone can write a link to our login form, so its ?next= must never lead to another
// site. A browser reads "//host" and "/\host" as other sites, and skips tabs and
// newlines.
bool IsOnThisSite(std::string_view address) {
  const auto is_visible = [](char c) { return c > ' ' && c < 0x7f; };
  return address.starts_with('/') && !address.starts_with("//") &&
         !address.starts_with("/\\") && std::ranges::all_of(address, is_visible);
}

// "?next=..." for `address`, or the empty string if we would not go there.
std::string NextQuery(std::string_view address) {
  std::string query = "?next=" + EncodePath(address);
  return IsOnThisSite(address) && query.size() <= kLongestQuery ? query : "";
}

HttpError Explain(const AccountError& error, std::string_view name) {
  switch (error.reason) {
    case AccountError::kBadName:
      return {422, HasUnassigned(name)
                       ? "That name has a character that this server does not know, "
                         "such as a very new emoji."
                       : "A name needs 1 to 32 printable characters."};
    case AccountError::kBadPassword:
      return {422, "A password needs 8 to 256 characters."};
    case AccountError::kNameTaken: return {409, "That name is taken."};
    case AccountError::kWrongLogin: return {403, "The name or the password is wrong."};
    case AccountError::kTooManyMisses:
      return {429, "Too many wrong tries. Wait a minute."};
  }
  throw std::logic_error("an AccountError has an unknown reason");
}

// One form, with the code that handles it.
struct FormRoute {
  Response Show(const Request& request, std::string_view name = "",
                const char* error = "", int status = 200) const {
    const Markup content = Markup::Fill(
        page.file, {{"username", IsPrintable(name) ? name : ""},
                    {"error", error},
                    {"query", NextQuery(request.Query("next").value_or(""))}});
    Response response = layout.Page(page.title, content, status);
    if (status == 429) {
      response.Add("Retry-After", std::to_string(LoginThrottle::kWindow.count()));
    }
    return response;
  }

  Response Answer(const Request& post, const Attempt& attempt) const {
    const auto refuse = [&](const HttpError& why) {
      return Show(post, attempt.name, why.what(), why.status());
    };
    try {
      return submit(attempt);
    } catch (const AccountError& error) {
      return refuse(Explain(error, attempt.name));
    } catch (const SqlError& error) {
      return refuse(DatabaseFailure(error));
    } catch (...) {
      return ResponseForException();
    }
  }

  const Layout& layout;
  FormPage page;
  AccountForms::Submit submit;
};

Attempt ReadAttempt(const Request& post) {
  Form form = post.ReadForm();
  const std::string next = post.Query("next").value_or("");
  return {.name = form["username"],
          .password = form["password"],
          .client = ClientNetwork(post.client),
          .next_page = NextQuery(next).empty() ? "/welcome" : next,
          .is_from_browser = AcceptsHtml(post)};
}

}  // namespace

AccountForms::AccountForms(Router& router, const Layout& layout, ThreadPool& hashing_pool)
    : router_(router),
      layout_(layout),
      queue_(std::make_shared<FairQueue>(hashing_pool)) {}

void AccountForms::Add(const FormPage& page, Submit submit) {
  const auto form =
      std::make_shared<FormRoute>(FormRoute{layout_, page, std::move(submit)});
  router_.Add("GET", page.path, [form](const Request& get) { return form->Show(get); });

  const auto enqueue = [form, queue = queue_](const Request& post, LateReply late) {
    const Attempt attempt = ReadAttempt(post);
    // Both functions need the reply, which also keeps `post` alive.
    const auto reply = std::make_shared<LateReply>(std::move(late));
    const auto run = [form, reply, attempt, &post] {
      if (!reply->IsClientGone()) reply->Send(form->Answer(post, attempt));
    };
    const auto refuse = [reply] {
      reply->Send(Response::Error(503, "Too many logins are waiting. Try again soon."));
    };
    queue->Submit(attempt.client, {run, refuse});
  };
  router_.AddLate("POST", page.path, enqueue).LimitBody(kLargestForm);
}

Response WelcomePage(const Layout& layout, const User& user) {
  return layout.Page("Welcome",
                     Markup::Fill(server_pages::kWelcomeHtml,
                                  {{"name", user.name}, {"cards", layout.cards()}}));
}

Response LoginState(const std::optional<User>& user) {
  const Markup state =
      user ? Markup::Fill(server_pages::kNavLoggedInHtml, {{"name", user->name}})
           : Markup::Fill(server_pages::kNavLoggedOutHtml);
  return Response::Html(state.html()).Add("Cache-Control", "no-store");
}

bool IsPageVisit(const Request& request) {
  return (request.method == "GET" || request.method == "HEAD") && AcceptsHtml(request);
}

std::string LoginAddressFor(const Request& request) {
  const std::string query = request.query.empty() ? "" : "?" + request.query;
  return "/login" + NextQuery(EncodePath(request.path) + query);
}

Response SeeOther(std::string_view location) {
  return Response::Redirect(303, location).Add("Cache-Control", "no-store");
}

HttpError DatabaseFailure(const SqlError& error) {
  LOG_ERROR("database: {}", error.what());
  return {503, "The database is not answering. Try again in a moment."};
}

}  // namespace web
