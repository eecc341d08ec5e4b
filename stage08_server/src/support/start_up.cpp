#include "server/support/start_up.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <csignal>
#include <cstdio>

#include "epoll/process.h"
#include "http/support/checks/host_check.h"
#include "log/log_file.h"
#include "log/logger.h"
#include "server/uploads/support/disk.h"

namespace web {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void Fail(const std::string& cause, std::string_view fix) {
  throw std::runtime_error(fmt::format("{}; {}", cause, fix));
}

[[noreturn]] void FailOnFolder(const fs::path& folder, const std::system_error& error,
                               std::string_view flags) {
  Fail(fmt::format("cannot write in {}: {}", folder.string(), error.code().message()),
       fmt::format("choose another {}", flags));
}

// With every link resolved, and a slash at the end, so that prefixes can be compared.
std::string RealPath(const fs::path& path) { return fs::weakly_canonical(path) / ""; }

fs::path BundledSite() {
#ifdef WEBSERVER_SITE
  return WEBSERVER_SITE;
#else
  // The build and `cmake --install` both put the site here.
  return fs::canonical("/proc/self/exe").parent_path().parent_path() /
         "share/webserver/site";
#endif
}

// An HTTP client speaks first, so the kernel can delay accept() until the request has
// arrived. A short connection then needs one turn, and never goes into epoll. But a
// silent client is accepted one second late, so this does nothing if a timeout is short.
void DeferAccept(const UniqueFd& listener, const Timeouts& timeouts) {
  for (const Clock::duration timeout : {timeouts.idle, timeouts.header}) {
    if (timeout > Clock::duration::zero() && timeout < std::chrono::seconds(10)) return;
  }
  const int seconds = 1;  // If the kernel refuses, the server is only slower.
  setsockopt(listener.get(), IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds);
}

UniqueFd OpenPort(const Config& config) try {
  UniqueFd listener = Listen(config.host, config.port);
  DeferAccept(listener, config.timeouts);
  return listener;
} catch (const std::system_error& error) {
  const char* const cause = error.what();
  switch (error.code().value()) {
    case EADDRINUSE: Fail(cause, "stop what is using it, or choose another --port");
    case EACCES: Fail(cause, "choose a --port from 1024 up");
    default: Fail(cause, "give --host an address of this machine");
  }
}

StaticFiles OpenRoot(const Config& config) try {
  const fs::path root = config.root.empty() ? BundledSite() : config.root;
  const std::string real_root = RealPath(root);
  StaticOptions options{.io = config.file_io};
  for (const fs::path& own : {config.data_dir, config.log_dir, config.upload_dir,
                              config.data_dir / "database", config.config_file}) {
    if (own.empty()) continue;
    if (own == config.config_file && !fs::is_regular_file(own)) continue;  // A pipe.
    const std::string real = RealPath(own);
    // A site may be kept in the data folder, beside our files but not among them.
    const bool may_hold_root = own == config.data_dir || own == config.log_dir;
    if (!real_root.starts_with(real)) {
      options.hidden.push_back(own);
    } else if (real_root == real || !may_hold_root) {
      Fail(fmt::format("the root would make the private folder {} public", own.string()),
           "choose another --root");
    }
  }
  return StaticFiles(root, options);
} catch (const std::system_error& error) {
  Fail(error.what(), error.code().value() == ENOSYS ? "Linux 5.6 or newer is needed"
                                                    : "give --root a folder that exists");
}

void OpenLog(const Config& config) try {
  LogOptions options{.level = config.log_level};
  if (config.log_level != LogLevel::kOff) {
    options.queue_size = config.log_queue;
    options.sink = std::make_unique<LogFile>(config.log_dir, config.log_max_lines);
  }
  Logger::Default().Configure(std::move(options));
} catch (const std::system_error& error) {
  FailOnFolder(config.log_dir, error, "--data-dir or --log-dir");
}

}  // namespace

Resources::Resources(const Config& config)
    : files(OpenRoot(config)),
      listener(OpenPort(config)),
      address(Address::OfSocket(listener.get())) {
  OpenLog(config);
}

void PrepareProcess() {
  RaiseDescriptorLimit();
  std::signal(SIGXFSZ, SIG_IGN);  // write() then fails, and does not end the process.
}

void ConfigureSite(HttpSite& site, const Layout& layout, const Config& config) {
  site.keep_alive_max = config.keep_alive_max;
  site.trusted_proxy = config.trusted_proxy;
  site.checks.insert(site.checks.begin(), HostCheck(config.allowed_hosts));
  site.error_page = [&layout](const Request&, int status, std::string_view reason) {
    return layout.ErrorPage(status, reason);
  };
  AddLayoutAssets(site.router);
}

void PrepareUploadFolder(const fs::path& folder) try {
  fs::create_directories(folder);
  Check(access(folder.c_str(), W_OK), "access");
  RemoveOldPendingFiles(folder);
} catch (const std::system_error& error) {
  FailOnFolder(folder, error, "--data-dir or --upload-dir");
}

TcpOptions TcpOptionsOf(const Config& config) {
  TcpOptions options = config.tcp;
  options.make_timers = ConnectionTimers::Factory(config.timeouts);
  return options;
}

void AnnounceUrl(const Address& address) {
  const std::string host = address.host();
  std::string url = address.ToString();
  const char* note = "";
  if (host == "0.0.0.0" || host == "::") {
    url = fmt::format("{}:{}", host == "::" ? "[::1]" : "127.0.0.1", address.port());
    note = " and on every other address of this machine";
  } else if (host.starts_with("127.") || host == "::1") {
    note = " (to reach it from outside a VM or WSL, add --host 0.0.0.0)";
  }
  std::printf("Serving on http://%s/%s\n", url.c_str(), note);
  std::fflush(stdout);
}

}  // namespace web
