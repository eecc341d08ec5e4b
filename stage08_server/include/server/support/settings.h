// The one table of settings. Both the command line and the config file are read through
// it, so they cannot drift apart. Only main()'s thread uses it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/config.h"

namespace web {

struct Setting {
  std::string group;
  std::string name;         // Without the dashes in front.
  std::string placeholder;  // In --help. Empty for a switch; "DIR" or "PATH" is a path.
  std::string help;
  // Checks `text` and stores it. Throws std::invalid_argument saying what it must be.
  std::function<void(const std::string& text)> set;
};

// The settings write to `config`, which must outlive them.
std::vector<Setting> SettingsOf(Config& config);

// Applies each key of the TOML file `config.config_file`. A relative path in it starts at
// the file's folder. Throws an exception that names the line.
void ApplyConfigFile(Config& config);

}  // namespace web
