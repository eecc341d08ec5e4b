#include "server/app.h"

#include "server/accounts/account_routes.h"
#include "server/support/start_up.h"

namespace web {

App::App(Config config) : config_(std::move(config)) {
  AddPool(std::max<size_t>(config_.db_pool, 4), /*queue_size=*/16384);  // io_pool().
  ConfigureSite(site_, layout_, config_);
  if (config_.no_db) return;
  // Two more workers than cores, since a login also waits a little for its INSERT.
  ThreadPool& hashing_pool = AddPool(UsableCores() + 2, /*queue_size=*/512);
  AddAccountRoutes(router(), layout_, accounts(), hashing_pool, io_pool(),
                   config_.secure_cookies);
}

// This runs before any member is destroyed, so no job can use a destroyed member.
App::~App() {
  database_.Close();  // Jobs that wait for the database fail at once.
  for (ThreadPool& pool : pools_) pool.Shutdown();
}

ThreadPool& App::AddPool(size_t workers, size_t queue_size) {
  return pools_.emplace_back(workers, queue_size);
}

Route& App::AddSqlRoute(std::string method, std::string pattern, Handler handler) {
  return router()
      .AddBlocking(std::move(method), std::move(pattern), io_pool(), std::move(handler))
      .AddWrapper(ReportDatabaseFailure);
}

Route& App::RequireLogin(Route& route) {
  return route.AddBlockingCheck(io_pool(), NeedsLogin(accounts()));
}

}  // namespace web
