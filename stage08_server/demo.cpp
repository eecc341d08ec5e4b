// The guestbook, step 8: signing needs a login, so nobody can sign as someone else.
//
//     GET /                     ->  a page with the entries and a form
//     POST /sign  text          ->  303 to /, or 403 without a login
//     /register, /login, /welcome and /logout
#include <cstdio>
#include <string>
#include <vector>

#include "buffer/socket.h"
#include "demo_flags.h"  // In stage01_buffer/demo_support.
#include "epoll/process.h"
#include "epoll/tcp_server.h"
#include "http/http_session.h"
#include "http/support/text.h"
#include "log/logger.h"
#include "server/accounts/account_routes.h"
#include "server/accounts/support/schema.h"
#include "server/support/pages/layout.h"
#include "sqlpool/private_database.h"
#include "sqlpool/sql_pool.h"
#include "threadpool/thread_pool.h"
#include "timer/connection_timers.h"

namespace web {
namespace {

constexpr size_t kWorkers = 4;
constexpr Timeouts kTimeouts = {.idle = std::chrono::seconds(3),
                                .header = std::chrono::seconds(2)};

struct Entry {
  std::string name;
  std::string text;
};

class Guestbook {
 public:
  explicit Guestbook(const SqlOptions& options) : pool_(options, kWorkers) {
    pool_.Acquire()->Execute(
        "CREATE TABLE IF NOT EXISTS entries "
        "(id SERIAL PRIMARY KEY, name TEXT, text TEXT)");
  }

  void Sign(const Entry& entry) {
    pool_.Acquire()->Execute("INSERT INTO entries (name, text) VALUES (?, ?)",
                             {entry.name, entry.text});
  }

  std::vector<Entry> List() {
    const std::vector<SqlRow> rows =
        pool_.Acquire()->Query("SELECT name, text FROM entries ORDER BY id");
    std::vector<Entry> entries;
    for (const SqlRow& row : rows) entries.push_back({row[0], row[1]});
    return entries;
  }

 private:
  SqlPool pool_;
};

Response ShowEntries(Guestbook& book) {
  std::string page = "<!doctype html><title>Guestbook</title><h1>Guestbook</h1>\n";
  for (const Entry& entry : book.List()) {
    page += "<p>" + EscapeHtml(entry.name + ": " + entry.text) + "</p>\n";
  }
  page += "<form method=post action=/sign>\n";
  page += "<p><a href=/register>Register</a> or <a href=/login>log in</a>.</p>\n";
  page += "<label>Text <input name=text></label> <button>Sign</button></form>\n";
  return Response::Html(page);
}

Response Sign(Guestbook& book, Accounts& accounts, const Request& request) {
  Form form = request.ReadForm();
  const std::optional<User> user = UserOf(request, accounts);
  if (!user) return Response::Error(403, "Log in to sign.");
  const Entry entry{user->name, form["text"]};
  book.Sign(entry);
  LOG_INFO("{} signed: {}", entry.name, entry.text);
  return Response::Redirect(303, "/");
}

void Run(const DemoFlags& flags) {
  const StopSignal stop_signal;
  RaiseDescriptorLimit();
  Logger::Default().Configure({.queue_size = 8192});
  UniqueFd listener = Listen("127.0.0.1", flags.port);
  const PrivateDatabase database(flags.data_dir / "database");
  Guestbook book(database.options());
  SqlPool account_pool(database.options(), kWorkers);
  PrepareTables(account_pool);
  Accounts accounts(account_pool);
  Layout layout;
  HttpSite site;
  AnnouncePort(listener);
  TcpServer server(std::move(listener),
                   {.make_timers = ConnectionTimers::Factory(kTimeouts)});
  ThreadPool workers(kWorkers, /*queue_size=*/64);
  // SQL would block the loop, so a worker answers.
  site.router.AddBlocking("GET", "/", workers,
                          [&](const Request&) { return ShowEntries(book); });
  site.router.AddBlocking("POST", "/sign", workers, [&](const Request& request) {
    return Sign(book, accounts, request);
  });
  AddAccountRoutes(site.router, layout, accounts, workers, workers,
                   /*secure_cookies=*/false);
  AddLayoutAssets(site.router);
  server.Start([&] { return std::make_unique<HttpSession>(site); });
  stop_signal.Wait();
  server.Stop(std::chrono::seconds(1));
}

}  // namespace
}  // namespace web

int main(int argc, char** argv) {
  try {
    web::Run(web::ParseDemoFlags(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
