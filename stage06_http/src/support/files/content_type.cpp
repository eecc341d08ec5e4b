#include "http/support/files/content_type.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "http/support/mime_type.h"
#include "http/support/text.h"

namespace web {

namespace {

constexpr std::string_view kUtf8Parameter = "; charset=utf-8";
constexpr size_t kSampleSize = 16 * 1024;  // HTML asks for a declaration within 1 KiB.

// Inside these elements, "<meta" is only text.
constexpr std::string_view kTextElementEnds[] = {"</script", "</style", "</title",
                                                 "</textarea"};

// The helpers below read `text` from the left, and remove from it what they have read.

bool SkipPrefix(std::string_view& text, std::string_view prefix) {
  if (!EqualsIgnoringCase(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Skips all of `text` if it does not contain `end`.
void SkipPast(std::string_view& text, std::string_view end) {
  while (!text.empty() && !SkipPrefix(text, end)) text.remove_prefix(1);
}

void SkipSpace(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\f"), text.size()));
}

// Returns what comes before white space or one of the bytes in `ends`.
std::string_view TakeWord(std::string_view& text, std::string_view ends) {
  size_t size = 0;
  while (size < text.size() && static_cast<unsigned char>(text[size]) > ' ' &&
         ends.find(text[size]) == std::string_view::npos) {
    ++size;
  }
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  return word;
}

// Reads `=value`, `="value"` or `='value'`. Returns "" if no equals sign comes next.
std::string_view TakeValue(std::string_view& text, std::string_view ends) {
  SkipSpace(text);
  if (!SkipPrefix(text, "=")) return "";
  SkipSpace(text);
  if (SkipPrefix(text, "\"")) return TakeUntil(text, '"');
  if (SkipPrefix(text, "'")) return TakeUntil(text, '\'');
  return TakeWord(text, ends);
}

// Reads a tag's attributes and its ">". Returns the encoding that they would declare in a
// <meta> tag: by charset="gbk", or by http-equiv="Content-Type" content="...charset=gbk".
std::string_view TakeAttributes(std::string_view& html) {
  std::string_view charset;
  std::string_view content;
  bool is_content_type = false;
  while (!html.empty() && !SkipPrefix(html, ">")) {
    const std::string_view name = TakeWord(html, "=/>");
    if (name.empty()) {
      html.remove_prefix(1);
      continue;
    }
    const std::string_view value = TakeValue(html, ">");
    if (EqualsIgnoringCase(name, "charset")) charset = value;
    if (EqualsIgnoringCase(name, "content")) content = value;
    if (EqualsIgnoringCase(name, "http-equiv")) {
      is_content_type = EqualsIgnoringCase(value, "content-type");
    }
  }
  if (!charset.empty() || !is_content_type) return charset;
  SkipPast(content, "charset");
  return TakeValue(content, ";");
}

// Much faster than EncodingInMeta(), which reads every tag.
bool MayHaveMeta(std::string_view html) {
  for (TakeUntil(html, '<'); !html.empty(); TakeUntil(html, '<')) {
    if (SkipPrefix(html, "meta")) return true;
  }
  return false;
}

// The encoding in the first <meta> tag that has one, or "".
std::string_view EncodingInMeta(std::string_view html) {
  const size_t size = html.size();
  bool is_in_body = false;
  for (TakeUntil(html, '<'); !html.empty(); TakeUntil(html, '<')) {
    if (is_in_body && size - html.size() > 1024) break;  // Browsers stop looking here.
    if (html.starts_with("!--")) {
      SkipPast(html, "-->");
      continue;
    }
    const std::string_view tag = TakeWord(html, "/>");
    if (tag.empty()) continue;
    const std::string_view encoding = TakeAttributes(html);
    if (EqualsIgnoringCase(tag, "meta") && !encoding.empty()) return encoding;
    if (EqualsIgnoringCase(tag, "body")) is_in_body = true;
    for (const std::string_view end : kTextElementEnds) {
      if (EqualsIgnoringCase(tag, end.substr(2))) SkipPast(html, end);
    }
  }
  return "";
}

// The encoding in <?xml version="1.0" encoding="gbk"?>, or "".
std::string_view EncodingInXmlDeclaration(std::string_view text) {
  if (!text.starts_with("<?xml")) return "";
  std::string_view declaration = TakeUntil(text, '>');
  SkipPast(declaration, "encoding");
  return TakeValue(declaration, "");
}

std::string_view DeclaredEncoding(std::string_view type, std::string_view text) {
  if (type == "text/html") {
    const std::string_view encoding = MayHaveMeta(text) ? EncodingInMeta(text) : "";
    return encoding.empty() ? EncodingInXmlDeclaration(text) : encoding;
  }
  if (type == "text/css" && SkipPrefix(text, "@charset \"")) return TakeUntil(text, '"');
  return "";
}

// Most text is ASCII, so this looks at 32 bytes at once. It may stop early.
size_t CountAsciiAtStart(std::string_view text) {
  size_t count = 0;
  for (uint64_t words[4]; text.size() - count >= sizeof words; count += sizeof words) {
    std::memcpy(words, text.data() + count, sizeof words);
    if ((words[0] | words[1] | words[2] | words[3]) & 0x8080'8080'8080'8080) break;
  }
  return count;
}

// Whether each lead byte has its continuation bytes. The last character may be cut off.
bool LooksLikeUtf8(std::string_view text) {
  int missing = 0;  // Continuation bytes that the current character still needs.
  for (const unsigned char byte : text.substr(CountAsciiAtStart(text))) {
    // ASCII starts with no 1 bit, a continuation byte with one, and a lead byte with as
    // many as its character has bytes.
    const int ones = std::countl_one(byte);
    if (ones > 4 || (ones == 1) != (missing > 0)) return false;
    missing = ones > 1 ? ones - 1 : missing - ones;
  }
  return true;
}

bool IsUtf8(std::string_view type, std::string_view text) {
  // A byte order mark overrides everything else. Those of UTF-16 are not valid UTF-8.
  if (text.starts_with("\xEF\xBB\xBF")) return true;
  const std::string_view declared = Trim(DeclaredEncoding(type, text));
  if (declared.empty()) return LooksLikeUtf8(text);
  return EqualsIgnoringCase(declared, "utf-8");
}

}  // namespace

size_t CharsetSampleSize(std::string_view path) {
  return MimeType(path).ends_with(kUtf8Parameter) ? kSampleSize : 0;
}

std::string_view ContentType(std::string_view path, std::string_view start) {
  const std::string_view type = MimeType(path);
  if (!type.ends_with(kUtf8Parameter)) return type;
  const std::string_view bare_type = type.substr(0, type.size() - kUtf8Parameter.size());
  return IsUtf8(bare_type, start.substr(0, kSampleSize)) ? type : bare_type;
}

}  // namespace web
