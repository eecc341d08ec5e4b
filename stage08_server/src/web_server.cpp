#include "server/web_server.h"

#include <cstdio>

#include "epoll/process.h"
#include "http/http_session.h"
#include "log/logger.h"
#include "server/support/pages/bundled_site.h"
#include "server/uploads/support/upload_routes.h"

namespace web {

WebServer::WebServer(Config config, const std::vector<Feature>& features)
    : resources_(config),  // The port comes before the database, which is slow to start.
      app_(std::move(config)),
      tcp_(std::move(resources_.listener), TcpOptionsOf(app_.config())) {
  AddUploads(app_);
  for (const Feature& add_feature : features) add_feature(app_);
  Router& router = app_.router();
  if (app_.config().root.empty()) AddBundledSite(router, app_.layout(), app_.config());
  router.Add("GET", "/*", [&files = resources_.files](const Request& request) {
    return files.Serve(request);
  });
  LOG_INFO("listening on {}", address().ToString());
  tcp_.Start([&site = app_.site()] { return std::make_unique<HttpSession>(site); });
}

// With no connection left, no new job can start. ~App() then ends those that remain.
WebServer::~WebServer() {
  LOG_INFO("stopping");
  tcp_.Stop(app_.config().shutdown_grace);
}

int RunServer(int argc, char** argv, const std::vector<Feature>& features) try {
  const std::optional<Config> config = ReadConfig(argc, argv);
  if (!config) return 0;
  const StopSignal stop_signal;  // Before any thread starts.
  PrepareProcess();
  const WebServer server(*config, features);
  AnnounceUrl(server.address());
  stop_signal.Wait();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
  return 1;
}

}  // namespace web
