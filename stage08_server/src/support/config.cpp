// Each setting is described once, as a CLI11 option. The config file's values go through
// the same options, so a key and its flag always have the same rules.
#include "server/config.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "buffer/socket.h"
#include "http/support/checks/host_check.h"
#include "http/support/text.h"
#include "server/support/choice_names.h"
#include "server/support/config_file.h"

namespace web {

namespace fs = std::filesystem;

namespace {

// `validator`, with a message that says what to type.
CLI::Validator MustBe(const std::string& expected, const CLI::Validator& validator) {
  const auto check = [=](std::string& text) -> std::string {
    const std::string typed = text;
    if (!typed.empty() && !HasControl(typed) && validator(text).empty()) return "";
    return fmt::format("must be {}, not '{}'", expected,
                       HasControl(typed) ? "text with a control character" : typed);
  };
  return {check, ""};
}

// CLI11 would read 010 as octal.
std::string ToDecimal(std::string& text) {
  const std::optional<uint64_t> number = ParseNumber(text);
  if (!number) return "not decimal";
  text = std::to_string(*number);
  return "";
}

// CLI::Range would accept "nan".
std::string RefuseNan(const std::string& text) {
  return std::isnan(std::strtod(text.c_str(), nullptr)) ? "not a number" : "";
}

// Gives the form in which a connection reports its peer, so that the two can be compared.
std::string ToIpAddress(std::string& text) try {
  text = Address::Resolve(text, 0).host();
  return "";
} catch (const std::runtime_error& error) {
  return error.what();
}

std::string CheckHostName(const std::string& text) try {
  const HostCheck check({text});
  return "";
} catch (const std::invalid_argument& error) {
  return error.what();
}

// Each method adds one flag, which checks its value and stores it in `target`.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) { app_.option_defaults()->take_last(); }

  void StartGroup(const std::string& title) { app_.option_defaults()->group(title); }

  template <typename Integer>
  CLI::Option* Number(const char* name, const char* help, Integer& target, uint64_t least,
                      uint64_t most = INT64_MAX) {
    return app_.add_option(name, target, help)
        ->type_name("N")
        ->transform(MustBe(fmt::format("a whole number from {} to {}", least, most),
                           CLI::Validator(ToDecimal, "") & CLI::Range(least, most)));
  }

  void Seconds(const char* name, const char* help, Clock::duration& target) {
    const auto store = [&target](double seconds) {
      target = std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
    };
    app_.add_option_function<double>(name, store, help)
        ->type_name("S")
        ->check(MustBe("a number of seconds, such as 10 or 0.5",
                       CLI::Validator(RefuseNan, "") & CLI::Range(0.0, 1e8)));
  }

  template <typename Enum, size_t Count>
  CLI::Option* Choice(const char* name, const char* help, Enum& target,
                      const std::string_view (&names)[Count]) {
    const std::vector<std::string> words(names, names + Count);
    const auto store = [&target, &names](const std::string& word) {
      target = static_cast<Enum>(std::ranges::find(names, word) - names);
    };
    return app_.add_option_function<std::string>(name, store, help)
        ->type_name("NAME")
        ->transform(MustBe(fmt::format("one of {}", fmt::join(words, ", ")),
                           CLI::IsMember(words, CLI::ignore_case)));
  }

  CLI::Option* Switch(const char* name, const char* help, bool& target) {
    return app_.add_flag(name, target, help)
        ->check(MustBe("true or false", CLI::IsMember({"true", "false"})));
  }

  template <typename Target>
  CLI::Option* Text(const char* name, const char* help, Target& target) {
    return app_.add_option(name, target, help)
        ->type_name("NAME")
        ->check(MustBe("a name", {}));
  }

  template <typename Target>
  CLI::Option* Path(const char* name, const char* help, Target& target) {
    const auto store = [&target](const std::string& text) {
      target = fs::absolute(text);
    };
    return app_.add_option_function<std::string>(name, store, help)
        ->type_name("DIR")
        ->check(MustBe("a path", {}));
  }

  void IpAddress(const char* name, const char* help, std::string& target) {
    app_.add_option(name, target, help)
        ->type_name("ADDR")
        ->transform(MustBe("an address, such as 127.0.0.1 or ::1", {ToIpAddress, ""}));
  }

 private:
  CLI::App& app_;
};

void AddNetworkFlags(Flags& flags, Config& config) {
  flags.StartGroup("Network");
  flags.IpAddress("--host", "Address to listen on (127.0.0.1)", config.host);
  flags.Number("--port", "Port; 0 picks a free one (8080)", config.port, 0, 65535);
  flags.Seconds("--idle-timeout", "Close a quiet connection; 0 never does (60)",
                config.timeouts.idle);
  flags.Seconds("--header-timeout", "Time to send a header; 0 is no limit (10)",
                config.timeouts.header);
  flags.Number("--keep-alive-max", "Requests on one connection (no limit)",
               config.keep_alive_max, 0);
  flags.Seconds("--shutdown-grace", "Time to finish after Ctrl-C or SIGTERM (10)",
                config.shutdown_grace);
  flags.IpAddress("--trusted-proxy", "Believe X-Forwarded-For from this address",
                  config.trusted_proxy);
  flags
      .Text("--allowed-host", "Also answer to this domain name; may be repeated",
            config.allowed_hosts)
      ->allow_extra_args(false)
      ->take_all()
      ->check(CheckHostName);
  flags.Switch("--secure-cookies", "Let browsers send logins only over HTTPS",
               config.secure_cookies);
}

void AddDesignFlags(Flags& flags, Config& config) {
  flags.StartGroup("Design");
  flags.Choice("--model", "loops, pool or proactor (loops)", config.tcp.model,
               kModelNames);
  flags.Number("--threads", "Loops, or workers (one for each core)", config.tcp.threads,
               1, 1024);
  flags
      .Choice("--listen-trigger", "How epoll reports new clients (lt)",
              config.tcp.listen_trigger, kTriggerNames)
      ->type_name("lt|et");
  flags
      .Choice("--conn-trigger", "How epoll reports connections (lt)",
              config.tcp.connection_trigger, kTriggerNames)
      ->type_name("lt|et");
  flags
      .Choice("--file-io", "The fastest way, or mmap each time (auto)", config.file_io,
              kFileIoNames)
      ->type_name("auto|mmap");
}

void AddFileFlags(Flags& flags, Config& config) {
  flags.StartGroup("Files");
  flags.Path("--root", "Folder to serve (the bundled site)", config.root);
  flags.Path("--data-dir", "Database, uploads, logs ($XDG_DATA_HOME/webserver)",
             config.data_dir);
  flags.Path("--upload-dir", "Uploads (uploads in the data folder)", config.upload_dir);
  flags
      .Number("--max-upload", "Largest upload (1073741824, or 1 GiB)", config.max_upload,
              0)
      ->type_name("BYTES");
}

void AddDatabaseFlags(Flags& flags, Config& config) {
  SqlOptions& db = config.db;
  flags.StartGroup("Database");
  const std::vector<CLI::Option*> of_another_database = {
      flags.Text("--db-host", "Your own MySQL, in place of the private one", db.host)
          ->type_name("HOST"),
      flags.Number("--db-port", "Its port (3306)", db.port, 1, 65535),
      flags.Text("--db-socket", "Its Unix socket, in place of host and port", db.socket)
          ->type_name("PATH"),
      flags.Text("--db-user", "Its user (root)", db.user),
      flags.Text("--db-name", "The database on it (webserver)", db.database),
  };
  for (CLI::Option* const option : of_another_database) {
    option->each([&config](const std::string&) { config.private_db = false; });
  }
  flags
      .Path("--db-tls-ca", "Require TLS, and verify --db-host with this PEM file",
            db.tls_ca)
      ->type_name("FILE")
      ->check(MustBe("a file that exists", CLI::ExistingFile));
  flags.Number("--db-pool", "Connections (8)", config.db_pool, 1, 1024);
  flags.Switch("--no-db", "Static files only, with no accounts", config.no_db);
}

void AddLogFlags(Flags& flags, Config& config) {
  flags.StartGroup("Log");
  flags
      .Choice("--log-level", "debug, info, warn, error or off (info)", config.log_level,
              kLogLevelNames)
      ->type_name("LEVEL");
  flags.Path("--log-dir", "Log files (logs in the data folder)", config.log_dir);
  flags.Number("--log-max-lines", "Lines in one file (1000000)", config.log_max_lines, 1);
  flags.Number("--log-queue", "Lines that may wait; 0 is synchronous (8192)",
               config.log_queue, 0, 100'000'000);
}

void AddOptions(CLI::App& app, Config& config) {
  app.get_formatter()->column_width(28);
  app.footer(
      "Defaults are in brackets. Your own MySQL's password goes in\n"
      "WEBSERVER_DB_PASSWORD, or in the config file as db-password.");
  app.set_version_flag("--version", "webserver " WEBSERVER_VERSION,
                       "Print the version and exit")
      ->configurable(false);
  Flags flags(app);
  flags.Path("--config", "A TOML file whose keys are these flags", config.config_file)
      ->type_name("FILE")
      ->configurable(false);
  AddNetworkFlags(flags, config);
  AddDesignFlags(flags, config);
  AddFileFlags(flags, config);
  AddDatabaseFlags(flags, config);
  AddLogFlags(flags, config);
}

// A relative path in the config file starts at that file's folder.
std::string ResolvePath(const fs::path& config_file, const std::string& text) {
  const char* const home = std::getenv("HOME");
  if (home && text.starts_with("~/")) return home + text.substr(1);  // As a shell would.
  return text.empty() ? text : (config_file.parent_path() / text).string();
}

void ApplyEntry(const ConfigEntry& entry, CLI::App& app, Config& config) {
  std::string name = entry.key;
  std::ranges::replace(name, '_', '-');
  if (name == "db-password") {  // Not a flag, since any user can read flags with ps.
    if (entry.kind != ConfigEntry::Kind::kQuotedText) {
      throw CLI::ValidationError(entry.key, "must be in quotes");
    }
    config.db.password = entry.values[0];
    return;
  }
  CLI::Option* const option = app.get_option_no_throw("--" + name);
  if (!option || !option->get_configurable()) {
    throw CLI::ValidationError(entry.key,
                               "unknown key; the keys are the flags in --help");
  }
  if (entry.kind == ConfigEntry::Kind::kList && option->get_expected_max() <= 1) {
    throw CLI::ValidationError(entry.key, "must be one value, not a list");
  }
  const std::string type = option->get_type_name();
  const bool is_path = type == "DIR" || type == "PATH" || type == "FILE";
  option->clear();
  for (const std::string& value : entry.values) {
    option->add_result(is_path ? ResolvePath(config.config_file, value) : value);
  }
  if (!entry.values.empty()) option->run_callback();
}

void ApplyConfigFile(CLI::App& app, Config& config) {
  for (const ConfigEntry& entry : ReadConfigFile(config.config_file)) {
    try {
      ApplyEntry(entry, app, config);
    } catch (const CLI::ParseError& error) {
      std::string_view message = error.what();
      if (message.starts_with("--")) message.remove_prefix(2);  // A key has no dashes.
      throw std::runtime_error(fmt::format("{}, line {}: {}", config.config_file.string(),
                                           entry.line, message));
    }
  }
}

fs::path DefaultDataDir() {
  const char* const data_home = std::getenv("XDG_DATA_HOME");
  if (data_home && *data_home) return fs::absolute(data_home) / "webserver";
  const char* const home = std::getenv("HOME");
  if (home && *home) return fs::absolute(home) / ".local/share/webserver";
  throw std::runtime_error("HOME is not set; name a folder for the data with --data-dir");
}

}  // namespace

std::optional<Config> ReadConfig(int argc, const char* const* argv) {
  Config config;
  config.db.database = "webserver";
  CLI::App app("An HTTP/1.1 server with static files, accounts and uploads.",
               fs::path(argv[0]).filename());
  AddOptions(app, config);
  try {
    app.parse(argc, argv);
    if (!config.config_file.empty()) {
      ApplyConfigFile(app, config);
      app.parse(argc, argv);  // Again, so that a flag wins over the file.
    }
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return std::nullopt;
  } catch (const CLI::ValidationError& error) {
    throw std::runtime_error(error.what());
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(fmt::format("{}; --help lists the flags", error.what()));
  }
  if (const char* password = std::getenv("WEBSERVER_DB_PASSWORD")) {
    config.db.password = password;
  }
  if (!config.db.tls_ca.empty() && (config.private_db || !config.db.socket.empty())) {
    throw std::runtime_error("--db-tls-ca needs --db-host, and no --db-socket");
  }

  if (config.data_dir.empty()) config.data_dir = DefaultDataDir();
  if (config.log_dir.empty()) config.log_dir = config.data_dir / "logs";
  if (config.upload_dir.empty()) config.upload_dir = config.data_dir / "uploads";
  return config;
}

}  // namespace web
