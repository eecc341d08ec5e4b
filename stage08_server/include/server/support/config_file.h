// Reads the TOML file that --config names. It does not know which keys exist.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace web {

struct ConfigEntry {
  enum class Kind { kQuotedText, kNumberOrBoolean, kList };

  std::string key;
  size_t line = 0;
  Kind kind = Kind::kQuotedText;
  std::vector<std::string> values{};  // As they would be typed after a flag.
};

// Throws an exception that names the file and the line.
std::vector<ConfigEntry> ReadConfigFile(const std::filesystem::path& file);

}  // namespace web
