// The rules for text that users choose. These keep no state; any thread may call them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace web {

struct UserName {
  // Returns nothing unless a new account may have this name: 1 to 32 printable
  // characters after trimming, all of them assigned by Unicode.
  static std::optional<UserName> Parse(std::string_view typed);

  std::string shown;  // As typed, without the spaces around it.
};

// Equal for names that a person would read as the same: "Alice" and "alice", or an "é"
// typed as one code point and as two. No collation in the database gets this right.
// Empty for text that is far too long, is not printable, or is invisible.
std::string NameKey(std::string_view typed);

std::string TrimSpaces(std::string_view text);

// Valid UTF-8, with no control character and none that reorders the text around it.
bool IsPrintable(std::string_view text);

// Whether `text` has a code point that our version of Unicode has not assigned.
bool HasUnassigned(std::string_view text);

// The number of code points. If `text` is not UTF-8, the number of bytes.
size_t CountCharacters(std::string_view text);

// Unicode's Normalization Form C: the same bytes whichever way a keyboard spells "é".
// Invalid UTF-8, and text of more than 4 KiB, stays as it is.
std::string NormalizeNfc(std::string_view text);

}  // namespace web
