#include "http/support/path_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "http/support/text.h"

namespace web {

namespace {

// Why `segment` cannot be part of a pattern, or "" if it can.
std::string_view FaultOfSegment(std::string_view segment, bool is_last) {
  static constexpr AlphanumericsAnd kNameBytes("_");
  const auto has_any_of = [segment](std::string_view bytes) {
    return segment.find_first_of(bytes) != std::string_view::npos;
  };
  if (segment.starts_with(':')) {
    const std::string_view name = segment.substr(1);
    const bool is_name = !name.empty() && kNameBytes.Span(name) == name.size();
    return is_name ? "" : "a parameter's name is made of letters, digits and _";
  }
  if (has_any_of(":{}<>")) return "a parameter is a whole segment, as in /posts/:id";
  if (has_any_of("*")) return "a * may stand only at the end";
  if (has_any_of("?#")) return "a pattern has no query; use request.Query()";
  if (has_any_of("%")) return "write the path decoded, with no % escape";
  if (has_any_of("\\^$|[]")) return "a pattern is not a regular expression";
  if (HasControl(segment)) return "it has a control character";
  if (!is_last && (segment.empty() || segment == "." || segment == "..")) {
    return "no request has an empty segment, or . or .., in its path";
  }
  return "";
}

}  // namespace

PathPattern::PathPattern(std::string text) : is_prefix_(text.ends_with('*')) {
  const auto refuse = [&text](std::string_view why) {
    throw std::invalid_argument(fmt::format("the route \"{}\": {}", text, why));
  };
  if (text == "*") text = "/*";
  if (!text.starts_with('/')) refuse("a pattern starts with /");
  if (text.ends_with("/.") || text.ends_with("/..")) refuse("no path ends with . or ..");

  std::string_view rest = std::string_view(text).substr(1, text.size() - 1 - is_prefix_);
  for (bool is_last = false; !is_last;) {
    is_last = rest.find('/') == std::string_view::npos;
    const std::string_view segment = TakeUntil(rest, '/');
    const std::string_view fault = FaultOfSegment(segment, is_last);
    if (!fault.empty()) refuse(fault);
    if (!segment.starts_with(':')) {
      shape_.append("/").append(segment);
      continue;
    }
    const std::string name(segment.substr(1));
    if (is_last && is_prefix_) refuse("put a / between a parameter and the *");
    if (std::ranges::count(names_, name) > 0) refuse("two parameters have one name");
    names_.push_back(name);
    shape_ += "/:";
  }
}

bool PathPattern::MatchSegments(std::string_view path,
                                std::vector<std::string_view>* values) const {
  for (const char expected : shape_) {
    size_t size = 1;
    if (expected == ':') {
      size = std::min(path.find('/'), path.size());
      if (size == 0) return false;
      if (values != nullptr) values->push_back(path.substr(0, size));
    } else if (!path.starts_with(expected)) {
      return false;
    }
    path.remove_prefix(size);
  }
  return is_prefix_ || path.empty();
}

std::map<std::string, std::string> PathPattern::Parameters(std::string_view path) const {
  std::vector<std::string_view> values;
  MatchSegments(path, &values);
  std::map<std::string, std::string> parameters;
  for (size_t i = 0; i < values.size(); ++i) parameters.emplace(names_[i], values[i]);
  return parameters;
}

void CheckRouteMethod(std::string_view method) {
  if (method == "HEAD") throw std::invalid_argument("the GET route answers HEAD too");
  const auto is_allowed = [](char c) { return (c >= 'A' && c <= 'Z') || c == '-'; };
  if (method.empty() || !std::ranges::all_of(method, is_allowed)) {
    throw std::invalid_argument(
        fmt::format("\"{}\" is not a method; write it in capitals, as in GET", method));
  }
}

}  // namespace web
