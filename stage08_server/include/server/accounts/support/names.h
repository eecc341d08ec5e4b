// The rules for text that users choose. These keep no state; any thread may call them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace web {

struct UserName {
  // Nothing, unless `typed` is 1 to 32 printable characters once it is trimmed.
  static std::optional<UserName> Parse(std::string_view typed);

  std::string shown;  // As typed, without the spaces around it.
  // Equal for names that a person would take for the same: "Alice" and "alice", or an
  // "é" typed as one code point and as two. No collation in the database gets this right.
  std::string key;
};

// Valid UTF-8, with no control character and none that reorders the text around it.
bool IsPrintable(std::string_view text);

// The same bytes whichever way a keyboard spells "é". Invalid UTF-8, and text of
// more than 1 KiB, stays as it is.
std::string NormalizeNfc(std::string_view text);

}  // namespace web
