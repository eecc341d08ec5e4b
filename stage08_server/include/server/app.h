// App owns everything that handlers use. A feature is a function that takes the App, and
// adds routes, pages and tables to it before the server starts.
//
// A handler may keep a reference to the App. A feature's own state goes in a shared_ptr
// that its handlers capture. That state is then destroyed after the last job has ended.
#pragma once

#include <list>

#include "http/http_site.h"
#include "server/support/database.h"
#include "server/support/pages/layout.h"

namespace web {

class App {
 public:
  explicit App(Config config);
  ~App();

  const Config& config() const { return config_; }
  HttpSite& site() { return site_; }
  Router& router() { return site_.router; }
  Layout& layout() { return layout_; }
  ThreadPool& io_pool() { return pools_.front(); }  // For jobs that wait: SQL, the disk.
  ThreadPool& AddPool(size_t workers, size_t queue_size);

  // Adds a route that runs on io_pool(), and answers 503 if a query fails.
  Route& AddSqlRoute(std::string method, std::string pattern, Handler handler);

  // These three throw if the server runs with --no-db.
  SqlPool& sql() { return database_.sql(); }
  Accounts& accounts() { return database_.accounts(); }
  Route& RequireLogin(Route& route);  // The handler can then call Attached<User>().

 private:
  const Config config_;
  Database database_{config_};
  Layout layout_;
  HttpSite site_;
  std::list<ThreadPool> pools_;
};

using Feature = std::function<void(App&)>;

}  // namespace web
