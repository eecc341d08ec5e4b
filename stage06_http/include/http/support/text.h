// Small helpers for HTTP's text. They keep no state, so any thread may call them.
// A view that is returned points into the argument.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace web {

// A set of bytes: the ASCII letters and digits, and a few others.
class AlphanumericsAnd {
 public:
  constexpr explicit AlphanumericsAnd(std::string_view others) {
    for (int c = '0'; c <= '9'; ++c) has_[c] = true;
    for (int c = 'a'; c <= 'z'; ++c) has_[c] = has_[c - 'a' + 'A'] = true;
    for (const unsigned char c : others) has_[c] = true;
  }
  bool Has(unsigned char c) const { return has_[c]; }

  // How many bytes at the start of `text` are in the set.
  size_t Span(std::string_view text) const {
    size_t count = 0;
    while (count < text.size() && Has(text[count])) ++count;
    return count;
  }

 private:
  std::array<bool, 256> has_{};
};

// What methods and field names are made of (RFC 9110, 5.6.2).
inline constexpr AlphanumericsAnd kTokenBytes("!#$%&'*+-.^_`|~");

inline char ToLower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
}

inline bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return ToLower(x) == ToLower(y); });
}

// Without the spaces and tabs at either end.
inline std::string_view Trim(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

// Returns what comes before the first `separator`, or all of `rest` if there is none,
// and leaves in `rest` what comes after.
std::string_view TakeUntil(std::string_view& rest, char separator);

// Whether `text` has a control character other than a tab.
bool HasControl(std::string_view text);

// Whether a list such as "keep-alive, Upgrade" has `token`, in upper or lower case.
bool ListHas(std::string_view list, std::string_view token);

// Digits only: no sign and no space. A number that is too large becomes UINT64_MAX.
std::optional<uint64_t> ParseNumber(std::string_view text, int base = 10);

// Makes `text` safe between tags, and inside a quoted attribute.
std::string EscapeHtml(std::string_view text);

}  // namespace web
