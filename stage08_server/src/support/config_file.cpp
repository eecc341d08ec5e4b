#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstdlib>

#include "server/support/settings.h"

namespace web {

namespace {

// The value as it would be typed after a flag.
std::string TextOf(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return fmt::format("{}", number->get());
  if (const auto* number = value.as_floating_point()) {
    return fmt::format("{}", number->get());
  }
  if (const auto* truth = value.as_boolean()) return truth->get() ? "true" : "false";
  throw std::invalid_argument("must be one value; there are no lists or [sections]");
}

std::string PathFrom(const std::filesystem::path& file, const std::string& text) {
  const char* const home = std::getenv("HOME");
  if (home && text.starts_with("~/")) return home + text.substr(1);  // As a shell would.
  return text.empty() ? text : (file.parent_path() / text).string();
}

void ApplyKey(Config& config, std::string name, const toml::node& value) {
  std::ranges::replace(name, '_', '-');
  if (name == "db-password") {  // Not a flag, since any user can read those with ps.
    if (!value.is_string()) throw std::invalid_argument("must be in quotes");
    config.db.password = TextOf(value);
    return;
  }
  for (const Setting& setting : SettingsOf(config)) {
    if (setting.name != name) continue;
    const bool is_path = setting.placeholder == "DIR" || setting.placeholder == "PATH";
    setting.set(is_path ? PathFrom(config.config_file, TextOf(value)) : TextOf(value));
    return;
  }
  throw std::invalid_argument("is an unknown key; the keys are the flags in --help");
}

}  // namespace

void ApplyConfigFile(Config& config) {
  const std::string file = config.config_file;
  if (access(file.c_str(), R_OK) != 0 || std::filesystem::is_directory(file)) {
    throw std::runtime_error("cannot read the file " + file + "; check --config");
  }
  toml::table table;
  try {
    table = toml::parse_file(file);
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(
        fmt::format("{}, line {}: {}; write key = 1 or key = \"text\", and save as UTF-8",
                    file, error.source().begin.line, error.description()));
  }
  for (const auto& [key, value] : table) {
    try {
      ApplyKey(config, std::string(key.str()), value);
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(fmt::format(
          "{}, line {}: {} {}", file, key.source().begin.line, key.str(), error.what()));
    }
  }
}

}  // namespace web
