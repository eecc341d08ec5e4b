#include "server/support/settings.h"

#include <fmt/format.h>

#include <charconv>
#include <span>

#include "buffer/socket.h"
#include "http/support/text.h"

namespace web {

namespace {

using Setter = decltype(Setting::set);

void Require(bool holds, const std::string& what) {
  if (!holds) throw std::invalid_argument("must be " + what);
}

template <typename Integer>
Setter Number(Integer& target, uint64_t least, uint64_t most) {
  return [&target, least, most](const std::string& text) {
    const std::optional<uint64_t> number = ParseNumber(text);
    Require(number && *number >= least && *number <= most,
            fmt::format("a whole number from {} to {}", least, most));
    target = static_cast<Integer>(*number);
  };
}

Setter Seconds(Clock::duration& target) {
  return [&target](const std::string& text) {
    double seconds = -1;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), seconds);
    Require(*parsed.ptr == '\0' && seconds >= 0 && seconds <= 1e8,
            "a number of seconds, such as 10 or 0.5");
    target = std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
  };
}

template <typename Enum>
Setter Choice(Enum& target, std::span<const std::string_view> names) {
  return [&target, names](const std::string& text) {
    const auto found = std::ranges::find_if(
        names, [&](std::string_view name) { return EqualsIgnoringCase(name, text); });
    Require(found != names.end(), fmt::format("one of {}", fmt::join(names, ", ")));
    target = static_cast<Enum>(found - names.begin());
  };
}

Setter Switch(bool& target) {
  return [&target](const std::string& text) {
    Require(text == "true" || text == "false", "true or false");
    target = text == "true";
  };
}

Setter Text(std::string& target) {
  return [&target](const std::string& text) {
    Require(!text.empty() && !HasControl(text), "a name");
    target = text;
  };
}

Setter Path(std::filesystem::path& target) {
  return [&target](const std::string& text) {
    Require(!text.empty() && !HasControl(text), "a path");
    target = std::filesystem::absolute(text);
  };
}

// Stored in the form in which a connection reports its peer, so that the two compare.
Setter IpAddress(std::string& target) {
  return [&target](const std::string& text) {
    try {
      target = Address::Resolve(text, 0).host();
    } catch (const std::runtime_error&) {
      Require(false, "an address, such as 127.0.0.1 or ::1");
    }
  };
}

}  // namespace

std::vector<Setting> SettingsOf(Config& c) {
  constexpr uint64_t kHuge = INT64_MAX;
  const auto own_db = [&c](const Setter& set) -> Setter {
    return [&c, set](const std::string& text) {
      set(text);
      c.private_db = false;
    };
  };
  // clang-format off
  return {
      {"Network", "host", "ADDR", "Address to listen on (127.0.0.1)", IpAddress(c.host)},
      {"Network", "port", "N", "Port; 0 picks a free one (8080)", Number(c.port, 0, 65535)},
      {"Network", "idle-timeout", "S", "Close a quiet connection; 0 never does (60)",
       Seconds(c.timeouts.idle)},
      {"Network", "header-timeout", "S", "Time to send a header; 0 is no limit (10)",
       Seconds(c.timeouts.header)},
      {"Network", "keep-alive-max", "N", "Requests on one connection (no limit)",
       Number(c.keep_alive_max, 0, kHuge)},
      {"Network", "shutdown-grace", "S", "Time to finish after Ctrl-C or SIGTERM (10)",
       Seconds(c.shutdown_grace)},
      {"Network", "trusted-proxy", "ADDR", "Believe X-Forwarded-For from this address",
       IpAddress(c.trusted_proxy)},
      {"Network", "secure-cookies", "", "Let browsers send logins only over HTTPS",
       Switch(c.secure_cookies)},

      {"Design", "model", "NAME", "loops, pool or proactor (loops)",
       Choice(c.tcp.model, kModelNames)},
      {"Design", "threads", "N", "Loops, or workers (one for each core)",
       Number(c.tcp.threads, 1, 1024)},
      {"Design", "listen-trigger", "lt|et", "How epoll reports new clients (lt)",
       Choice(c.tcp.listen_trigger, kTriggerNames)},
      {"Design", "conn-trigger", "lt|et", "How epoll reports connections (lt)",
       Choice(c.tcp.connection_trigger, kTriggerNames)},
      {"Design", "file-io", "auto|mmap", "The fastest way, or mmap each time (auto)",
       Choice(c.file_io, kFileIoNames)},

      {"Files", "root", "DIR", "Folder to serve (the bundled site)", Path(c.root)},
      {"Files", "data-dir", "DIR", "Database, uploads, logs ($XDG_DATA_HOME/webserver)",
       Path(c.data_dir)},
      {"Files", "upload-dir", "DIR", "Uploads (uploads in the data folder)",
       Path(c.upload_dir)},
      {"Files", "max-upload", "BYTES", "Largest upload (1073741824, or 1 GiB)",
       Number(c.max_upload, 0, kHuge)},

      {"Database", "db-host", "HOST", "Your own MySQL, in place of the private one",
       own_db(Text(c.db.host))},
      {"Database", "db-port", "N", "Its port (3306)", own_db(Number(c.db.port, 1, 65535))},
      {"Database", "db-socket", "PATH", "Its Unix socket, in place of host and port",
       own_db(Text(c.db.socket))},
      {"Database", "db-user", "NAME", "Its user (root)", own_db(Text(c.db.user))},
      {"Database", "db-name", "NAME", "The database on it (webserver)",
       own_db(Text(c.db.database))},
      {"Database", "db-pool", "N", "Connections (8)", Number(c.db_pool, 1, 1024)},
      {"Database", "no-db", "", "Static files only, with no accounts", Switch(c.no_db)},

      {"Log", "log-level", "LEVEL", "debug, info, warn, error or off (info)",
       Choice(c.log_level, kLogLevelNames)},
      {"Log", "log-dir", "DIR", "Log files (logs in the data folder)", Path(c.log_dir)},
      {"Log", "log-max-lines", "N", "Lines in one file (1000000)",
       Number(c.log_max_lines, 1, kHuge)},
      {"Log", "log-queue", "N", "Lines that may wait; 0 is synchronous (8192)",
       Number(c.log_queue, 0, 100'000'000)},
  };
  // clang-format on
}

}  // namespace web
