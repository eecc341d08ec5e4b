#include "server/web_server.h"

#include "log/logger.h"
#include "server/accounts/account_routes.h"
#include "server/support/bundled_site.h"
#include "server/support/start_up.h"
#include "server/uploads/upload_routes.h"

namespace web {

namespace {

constexpr size_t kHashingQueueSize = 256;  // A few seconds of work. Past it, 503.
constexpr size_t kWaitingQueueSize = 16384;

}  // namespace

WebServer::WebServer(Config config)
    : config_(std::move(config)), files_(OpenRoot(config_)) {
  // The port comes early: it is what a second copy of the server should complain of.
  UniqueFd listener = OpenPort(config_);
  address_ = Address::OfSocket(listener.get());
  OpenLog(config_);

  site_.keep_alive_max = config_.keep_alive_max;
  site_.trusted_proxy = config_.trusted_proxy;
  site_.error_page = [this](const Request&, int status, std::string_view reason) {
    return layout_.ErrorPage(status, reason);
  };
  AddLayoutAssets(site_.router);
  if (!config_.no_db) SetUpAccounts();
  if (config_.root.empty()) AddBundledSite(site_.router, layout_, config_);
  site_.router.Add("GET", "/*",
                   [this](const Request& request) { return files_.Serve(request); });

  TcpOptions options = config_.tcp;
  options.make_timers = ConnectionTimers::Factory(config_.timeouts);
  tcp_.emplace(std::move(listener), options);
  LOG_INFO("listening on {}", address_.ToString());
  tcp_->Start([this] { return std::make_unique<HttpSession>(site_); });
}

WebServer::~WebServer() {
  LOG_INFO("stopping");
  tcp_->Stop(config_.shutdown_grace);
  // Now the members go: the pools finish, the loops end, and the database stops.
}

void WebServer::SetUpAccounts() {
  uploads_.emplace(OpenUploads(config_));
  if (config_.private_db) private_database_.emplace(config_.data_dir / "database");
  sql_ = OpenDatabase(private_database_ ? private_database_->options() : config_.db,
                      config_.db_pool);
  accounts_.emplace(*sql_);
  // Two more than the cores, since a login also waits a little for its INSERT.
  hashing_.emplace(UsableCores() + 2, kHashingQueueSize);
  waiting_.emplace(std::max<size_t>(config_.db_pool, 4), kWaitingQueueSize);

  AddAccountRoutes(site_.router, layout_, *accounts_, *hashing_, *waiting_,
                   config_.secure_cookies);
  AddUploadRoutes(site_.router, layout_, *accounts_, *uploads_, *waiting_,
                  config_.max_upload);
}

}  // namespace web
