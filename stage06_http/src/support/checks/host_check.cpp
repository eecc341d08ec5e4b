#include "http/support/checks/host_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "http/support/text.h"

namespace web {

namespace {

// In DNS, "example.org." is the same name as "example.org".
std::string_view WithoutFinalDot(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  return name;
}

bool IsPattern(std::string_view text) {
  static constexpr AlphanumericsAnd kNameBytes("-._");
  if (text == "*") return true;
  if (text.starts_with("*.")) text.remove_prefix(2);
  return !text.empty() && !text.starts_with('.') && kNameBytes.Span(text) == text.size();
}

bool Matches(std::string_view pattern, std::string_view name) {
  if (!pattern.starts_with('*')) return EqualsIgnoringCase(name, pattern);
  const std::string_view ending = pattern.substr(1);
  return name.size() > ending.size() &&
         EqualsIgnoringCase(name.substr(name.size() - ending.size()), ending);
}

// A browser never asks DNS about such a name, so nobody can point it elsewhere.
bool IsIpAddress(std::string_view name) {
  const auto is_digit_or_dot = [](char c) { return (c >= '0' && c <= '9') || c == '.'; };
  return name.starts_with('[') || std::ranges::all_of(name, is_digit_or_dot);
}

}  // namespace

HostCheck::HostCheck(const std::vector<std::string>& allowed) {
  for (const std::string& pattern : allowed) {
    if (!IsPattern(pattern)) {
      throw std::invalid_argument(fmt::format(
          "'{}' is not a host name: write example.org, *.example.org or *, in ASCII "
          "and with no scheme or port",
          pattern));
    }
    patterns_.emplace_back(WithoutFinalDot(pattern));
  }
}

std::optional<Response> HostCheck::operator()(const Request& request) const {
  const std::string_view host = request.host;
  const std::string_view name = WithoutFinalDot(host.substr(0, host.find(':')));
  if (request.is_from_trusted_proxy || IsAllowed(name)) return std::nullopt;
  return Response::Error(
      421, fmt::format("This server does not answer to the name {0}. If that name is "
                       "yours, start the server with --allowed-host {0}",
                       name));
}

bool HostCheck::IsAllowed(std::string_view name) const {
  // A name without a dot belongs to the local network: nobody outside can register it.
  if (IsIpAddress(name) || name.find('.') == std::string_view::npos) return true;
  return std::ranges::any_of(
      patterns_, [name](const std::string& pattern) { return Matches(pattern, name); });
}

}  // namespace web
