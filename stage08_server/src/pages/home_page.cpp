#include "server/pages/home_page.h"

#include "server/pages/pages.h"
#include "server/support/choice_names.h"

namespace web {

void AddHomePage(Router& router, const Config& config) {
  const auto name = [](const auto& names, auto choice) {
    return names[static_cast<size_t>(choice)];
  };
  const Markup content = Markup::Fill(
      "home.html", {{"model", name(kModelNames, config.tcp.model)},
                    {"listen_trigger", name(kTriggerNames, config.tcp.listen_trigger)},
                    {"conn_trigger", name(kTriggerNames, config.tcp.connection_trigger)},
                    {"threads", std::to_string(config.tcp.threads)},
                    {"file_io", name(kFileIoNames, config.file_io)},
                    {"accounts", config.no_db ? "off" : "on"},
                    {"version", WEBSERVER_VERSION}});
  const Response home = Page("Home", content);
  for (const char* path : {"/", "/index.html"}) {
    router.Add("GET", path, [home](const Request&) { return home; });
  }
}

}  // namespace web
