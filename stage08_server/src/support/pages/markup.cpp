#include "server/support/pages/markup.h"

#include <fmt/format.h>

#include <stdexcept>

#include "http/support/text.h"

namespace web {

Markup::Markup(std::string_view text) : html_(EscapeHtml(text)) {}

Markup Markup::Fill(const PageFile& file,
                    const std::map<std::string_view, Markup>& values) {
  // One pass over the template, so that a user named {{name}} is never expanded again.
  Markup result("");
  std::string_view rest = file.text;
  for (size_t open; (open = rest.find("{{")) != std::string_view::npos;) {
    const size_t close = rest.find("}}", open);
    if (close == std::string_view::npos) {
      throw std::invalid_argument(fmt::format("{} has a {{{{ with no }}}}", file.name));
    }
    const std::string_view key = rest.substr(open + 2, close - open - 2);
    const auto value = values.find(key);
    if (value == values.end()) {
      throw std::invalid_argument(fmt::format("{} needs a value for {}", file.name, key));
    }
    result.html_ += rest.substr(0, open);
    result.Append(value->second);
    rest.remove_prefix(close + 2);
  }
  result.html_ += rest;
  return result;
}

}  // namespace web
