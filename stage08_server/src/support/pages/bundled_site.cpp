#include "server/support/pages/bundled_site.h"

#include <initializer_list>
#include <string>

#include "server/support/choice_names.h"
#include "server_pages.h"

namespace web {

namespace {

// Says how this server is running.
Markup HomeContent(const Layout& layout, const Config& config) {
  const auto name = [](const auto& names, auto choice) {
    return names[static_cast<size_t>(choice)];
  };
  return Markup::Fill(
      server_pages::kHomeHtml,
      {{"actions", config.no_db ? "" : Markup::Fill(server_pages::kHomeActionsHtml)},
       {"model", name(kModelNames, config.tcp.model)},
       {"listen_trigger", name(kTriggerNames, config.tcp.listen_trigger)},
       {"conn_trigger", name(kTriggerNames, config.tcp.connection_trigger)},
       {"threads", std::to_string(config.tcp.threads)},
       {"file_io", name(kFileIoNames, config.file_io)},
       {"accounts", config.no_db ? "off" : "on"},
       {"version", WEBSERVER_VERSION},
       {"cards", layout.cards()}});
}

void AddPage(Router& router, std::initializer_list<const char*> paths,
             const Response& page) {
  for (const char* path : paths) {
    router.Add("GET", path, [page](const Request&) { return page; });
  }
}

}  // namespace

void AddBundledSite(Router& router, Layout& layout, const Config& config) {
  layout.AddLink("/picture", "Picture",
                 "A static file, sent once and then cached by the browser.");
  layout.AddLink("/video", "Video",
                 "Seek anywhere: the server answers with byte ranges.");
  AddPage(router, {"/", "/index.html"}, layout.Page("Home", HomeContent(layout, config)));
  AddPage(router, {"/picture", "/picture.html"},
          layout.Page("Picture", Markup::Fill(server_pages::kPictureHtml)));
  AddPage(router, {"/video", "/video.html"},
          layout.Page("Video", Markup::Fill(server_pages::kVideoHtml)));
}

}  // namespace web
