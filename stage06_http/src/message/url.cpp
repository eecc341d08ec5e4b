#include "http/message/url.h"

#include <fmt/format.h>

#include "http/http_error.h"
#include "http/support/text.h"

namespace web {

namespace {

// The byte that `text` starts with, if it starts with an escape such as "%20".
std::optional<char> LeadingEscape(std::string_view text) {
  if (text.size() < 3 || text[0] != '%') return std::nullopt;
  const std::optional<uint64_t> byte = ParseNumber(text.substr(1, 2), 16);
  if (!byte) return std::nullopt;
  return static_cast<char>(*byte);
}

// Decodes one segment of a path onto the end of `path`.
void AppendSegment(std::string& path, std::string_view raw) {
  for (size_t percent; (percent = raw.find('%')) != std::string_view::npos;) {
    const std::optional<char> byte = LeadingEscape(raw.substr(percent));
    if (!byte) throw HttpError(400, "A % in a path must be written as %25.");
    if (*byte == '\0' || *byte == '/') {
      throw HttpError(400, "No name can hold %00 or %2F.");
    }
    path.append(raw.substr(0, percent)).push_back(*byte);
    raw.remove_prefix(percent + 3);
  }
  path += raw;
}

// Task 1 [Forms]: decode one name or one value of a form.
std::string DecodeFormText(std::string_view raw) {
  std::string text;
  while (!raw.empty()) {
    const std::optional<char> byte = LeadingEscape(raw);
    text += byte.value_or(raw[0] == '+' ? ' ' : raw[0]);
    raw.remove_prefix(byte ? 3 : 1);
  }
  return text;
}

}  // namespace

// Task 1 [Forms]: split a form into its fields.
Form DecodeForm(std::string_view encoded) {
  // Split first and decode after, or an encoded & or = would split too.
  Form form;
  while (!encoded.empty()) {
    std::string_view field = TakeUntil(encoded, '&');
    if (field.empty()) continue;
    const std::string_view name = TakeUntil(field, '=');
    form.emplace(DecodeFormText(name), DecodeFormText(field));
  }
  return form;
}

// Task 2 [Paths]: decode segment by segment, and resolve "." and "..".
std::string DecodePath(std::string_view raw) {
  std::string path = "/";  // It ends with a slash at the start of each round.
  while (!raw.empty()) {
    const bool slash_follows = raw.find('/') != std::string_view::npos;
    const size_t start = path.size();
    AppendSegment(path, TakeUntil(raw, '/'));

    // Look only after decoding: %2e%2e is ".." too.
    const std::string_view segment = std::string_view(path).substr(start);
    if (segment == "..") {
      if (start == 1) throw HttpError(400, "The path climbs out of the site.");
      path.resize(path.rfind('/', start - 2) + 1);
    } else if (segment.empty() || segment == ".") {
      path.resize(start);
    } else if (slash_follows) {
      path += '/';
    }
  }
  return path;
}

std::string EncodePath(std::string_view path) {
  static constexpr AlphanumericsAnd kPlain("-._~/");
  std::string encoded;
  for (const unsigned char c : path) {
    if (kPlain.Has(c)) {
      encoded += static_cast<char>(c);
    } else {
      encoded += fmt::format("%{:02X}", c);
    }
  }
  return encoded;
}

}  // namespace web
