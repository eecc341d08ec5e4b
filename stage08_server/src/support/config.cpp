#include "server/config.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <cstdlib>

#include "server/support/settings.h"

namespace web {

namespace {

void Describe(CLI::App& app, const std::vector<Setting>& settings) {
  app.get_formatter()->column_width(28);
  app.set_version_flag("--version", "webserver " WEBSERVER_VERSION,
                       "Print the version and exit");
  app.add_option("--config")
      ->description("A TOML file whose keys are these flags")
      ->type_name("FILE")
      ->take_last();
  for (const Setting& setting : settings) {
    CLI::Option* const option = setting.placeholder.empty()
                                    ? app.add_flag("--" + setting.name)
                                    : app.add_option("--" + setting.name);
    option->description(setting.help)
        ->type_name(setting.placeholder)
        ->group(setting.group);
    option->take_last();
  }
  app.footer(
      "Defaults are in brackets. Your own MySQL's password goes in\n"
      "WEBSERVER_DB_PASSWORD, or in the config file as db-password.");
}

void ApplyFlags(const CLI::App& app, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    const std::vector<std::string>& given =
        app.get_option("--" + setting.name)->results();
    if (given.empty()) continue;
    try {
      setting.set(given.back());
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(
          fmt::format("--{} {}, not '{}'", setting.name, error.what(), given.back()));
    }
  }
}

std::filesystem::path DefaultDataDir() {
  const char* const data_home = std::getenv("XDG_DATA_HOME");
  if (data_home && *data_home) return std::filesystem::absolute(data_home) / "webserver";
  const char* const home = std::getenv("HOME");
  if (home && *home) return std::filesystem::absolute(home) / ".local/share/webserver";
  throw std::runtime_error("HOME is not set; name a folder for the data with --data-dir");
}

}  // namespace

std::optional<Config> ReadConfig(int argc, const char* const* argv) {
  Config config;
  config.db.database = "webserver";
  const std::vector<Setting> settings = SettingsOf(config);

  CLI::App app("An HTTP/1.1 server with static files, accounts and uploads.",
               "webserver");
  Describe(app, settings);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(fmt::format("{}; --help lists the flags", error.what()));
  }

  // Later ones win: the file, the environment, the flags.
  if (const auto& files = app.get_option("--config")->results(); !files.empty()) {
    config.config_file = std::filesystem::current_path() / files.back();
    ApplyConfigFile(config);
  }
  if (const char* password = std::getenv("WEBSERVER_DB_PASSWORD")) {
    config.db.password = password;
  }
  ApplyFlags(app, settings);

  if (config.data_dir.empty()) config.data_dir = DefaultDataDir();
  if (config.log_dir.empty()) config.log_dir = config.data_dir / "logs";
  if (config.upload_dir.empty()) config.upload_dir = config.data_dir / "uploads";
  return config;
}

}  // namespace web
