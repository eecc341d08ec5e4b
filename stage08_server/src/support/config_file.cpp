#include "server/support/config_file.h"

#include <fmt/format.h>
#include <toml.hpp>

#include <algorithm>
#include <fstream>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace web {

namespace {

size_t LineOf(const toml::value& value) {
#if TOML11_VERSION_MAJOR >= 4
  return value.location().first_line_number();
#else
  return value.location().line();
#endif
}

std::string TextOf(const toml::value& value) {
  if (value.is_string()) return toml::get<std::string>(value);
  if (value.is_integer()) return fmt::format("{}", value.as_integer());
  if (value.is_floating()) return fmt::format("{}", value.as_floating());
  if (value.is_boolean()) return value.as_boolean() ? "true" : "false";
  throw std::invalid_argument("must be a number, true, false or \"text\", not a section");
}

void ReadValue(const toml::value& value, ConfigEntry& entry) {
  if (value.is_array()) {
    entry.kind = ConfigEntry::Kind::kList;
    for (const toml::value& item : value.as_array()) entry.values.push_back(TextOf(item));
    return;
  }
  if (!value.is_string()) entry.kind = ConfigEntry::Kind::kNumberOrBoolean;
  entry.values.push_back(TextOf(value));
}

// toml11's message is a summary, and then quoted lines such as " 3 | model = loops".
// Those may hold the password, so we keep only the summary, a line number and its key.
std::string DescribeSyntaxError(const std::string& file, const std::string& message) {
  std::smatch summary;
  std::regex_search(message, summary,
                    std::regex(R"(^(\[error\] *)?(toml::\w+: *)?(.*))"));
  int line = 1;
  std::string key;
  const std::regex quoted_line(R"(\n *(\d+) \| *(?:([\w-]+) *=)?)");
  for (std::sregex_iterator match(message.begin(), message.end(), quoted_line), end;
       match != end; ++match) {
    if (std::stoi(match->str(1)) < line) continue;  // The mistake is in the later line.
    line = std::stoi(match->str(1));
    key = match->length(2) > 0 ? match->str(2) + ": " : "";
  }
  return fmt::format(
      "{}, line {}: {}{}; write key = 1 or key = \"text\", escape \\ as \\\\, and save "
      "as "
      "UTF-8",
      file, line, key, summary.str(3));
}

toml::value Parse(const std::string& file) try {
  const std::ifstream input(file);
  if (!input || std::filesystem::is_directory(file)) {
    throw std::runtime_error("cannot read the file " + file + "; check --config");
  }
  std::stringstream text;  // toml11 seeks in its input, which a pipe does not allow.
  text << input.rdbuf() << '\n';
  text.clear();  // Copying an empty file counts as a failure.
  return toml::parse(text, file);
} catch (const toml::exception& error) {
  throw std::runtime_error(DescribeSyntaxError(file, error.what()));
}

}  // namespace

std::vector<ConfigEntry> ReadConfigFile(const std::filesystem::path& file) {
  const toml::value table = Parse(file);
  std::vector<ConfigEntry> entries;
  for (const auto& [key, value] : table.as_table()) {
    ConfigEntry entry{.key = key, .line = LineOf(value)};
    try {
      ReadValue(value, entry);
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(fmt::format("{}, line {}: {}: {}", file.string(),
                                           entry.line, entry.key, error.what()));
    }
    entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, {}, &ConfigEntry::line);
  return entries;
}

}  // namespace web
