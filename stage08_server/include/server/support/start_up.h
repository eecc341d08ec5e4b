// The small steps of starting. One that fails throws an exception that gives the cause
// and the fix. Only main()'s thread calls them.
#pragma once

#include <filesystem>

#include "buffer/socket.h"
#include "buffer/unique_fd.h"
#include "http/http_site.h"
#include "http/static_files.h"
#include "server/config.h"
#include "server/support/pages/layout.h"

namespace web {

// What is quick to open, and so is opened first: the root, the port and the log.
struct Resources {
  explicit Resources(const Config& config);

  const StaticFiles files;  // With all of the server's own data hidden.
  UniqueFd listener;
  const Address address;
};

// Raises the limit on descriptors, and makes `ulimit -f` act like a full disk.
void PrepareProcess();

// Gives `site` its limits, its checks, and the layout's error page and assets.
void ConfigureSite(HttpSite& site, const Layout& layout, const Config& config);

// Makes the upload folder, and removes what a killed server left in it.
void PrepareUploadFolder(const std::filesystem::path& folder);

// config.tcp, with timers for config.timeouts.
TcpOptions TcpOptionsOf(const Config& config);

// Prints the address to open in a browser.
void AnnounceUrl(const Address& address);

}  // namespace web
