#include "http/support/grammar.h"

#include "http/support/text.h"

namespace web {

namespace {

// Each Skip function removes one thing from the start of `rest`, and returns whether it
// was there.

bool SkipToken(std::string_view& rest) {
  const size_t size = kTokenBytes.Span(rest);
  rest.remove_prefix(size);
  return size > 0;
}

// Spaces and tabs may stand on both sides of the separator.
bool SkipSeparator(std::string_view& rest, char separator) {
  const size_t at = rest.find_first_not_of(" \t");
  if (at == std::string_view::npos || rest[at] != separator) return false;
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t", at + 1), rest.size()));
  return true;
}

bool SkipQuotedString(std::string_view& rest) {
  if (!rest.starts_with('"')) return false;
  for (size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == '"') {
      rest.remove_prefix(at + 1);
      return true;
    }
    if (rest[at] == '\\') ++at;  // The next byte is text, even if it is a quote.
  }
  return false;
}

// ";name", ";name=token" or ";name="quoted text"".
bool SkipExtension(std::string_view& rest) {
  if (!SkipSeparator(rest, ';') || !SkipToken(rest)) return false;
  if (!SkipSeparator(rest, '=')) return true;
  return SkipToken(rest) || SkipQuotedString(rest);
}

}  // namespace

bool IsHost(std::string_view text) {
  static constexpr AlphanumericsAnd kNameBytes("-._~!$&'()*+,;=%");
  static constexpr AlphanumericsAnd kAddressBytes(":.%");
  size_t size = kNameBytes.Span(text);
  if (text.starts_with('[')) {
    size = 1 + kAddressBytes.Span(text.substr(1));
    if (!text.substr(size++).starts_with(']')) return false;
  }
  const std::string_view port = text.substr(size);
  return port.empty() || port == ":" || (port[0] == ':' && ParseNumber(port.substr(1)));
}

std::optional<uint64_t> ParseChunkSize(std::string_view line) {
  const std::string_view digits = line.substr(0, kTokenBytes.Span(line));
  // We ignore what extensions say, but we check their form. A proxy might find a
  // different end to a malformed line, and then a different end to the body.
  std::string_view extensions = line.substr(digits.size());
  if (HasControl(extensions)) return std::nullopt;
  while (!extensions.empty()) {
    if (!SkipExtension(extensions)) return std::nullopt;
  }
  return ParseNumber(digits, 16);
}

}  // namespace web
