#include "server/accounts/support/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

namespace web {

namespace {

constexpr size_t kLongestName = 32;

const utf8proc_uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// The code points of `text`, or nothing if it is not UTF-8.
std::optional<std::u32string> Decode(std::string_view text) {
  std::u32string points;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(Bytes(text), std::ssize(text), &point);
    if (size <= 0) return std::nullopt;
    points += static_cast<char32_t>(point);
    text.remove_prefix(static_cast<size_t>(size));
  }
  return points;
}

std::string Normalize(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      Bytes(text), std::ssize(text), &result,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<void, decltype(&std::free)> owner(result, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) return std::string(text);
  return {reinterpret_cast<const char*>(result), static_cast<size_t>(size)};
}

bool IsUnprintable(char32_t point) {
  const bool breaks_or_reorders =
      (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  return breaks_or_reorders ||
         utf8proc_category(static_cast<utf8proc_int32_t>(point)) == UTF8PROC_CATEGORY_CC;
}

}  // namespace

std::string TrimSpaces(std::string_view text) {
  // Phone keyboards and Chinese input methods add the last two.
  constexpr std::string_view kSpaces[] = {" ", "\u00a0", "\u3000"};
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

bool IsPrintable(std::string_view text) {
  const std::optional<std::u32string> points = Decode(text);
  return points && std::ranges::none_of(*points, IsUnprintable);
}

bool HasUnassigned(std::string_view text) {
  return std::ranges::any_of(Decode(text).value_or(U""), [](char32_t point) {
    return utf8proc_category(static_cast<utf8proc_int32_t>(point)) ==
           UTF8PROC_CATEGORY_CN;
  });
}

size_t CountCharacters(std::string_view text) {
  const std::optional<std::u32string> points = Decode(text);
  return points ? points->size() : text.size();
}

std::string NormalizeNfc(std::string_view text) {
  // Normalizing a run of accents takes quadratic time. No valid password is this long.
  return text.size() > 4096 ? std::string(text) : Normalize(text, 0);
}

std::string NameKey(std::string_view typed) {
  const std::string name = TrimSpaces(typed);
  // The size comes first: normalizing a megabyte of accents would take minutes.
  if (name.size() > 16 * kLongestName || !IsPrintable(name)) return "";
  // Unicode's NFKC_Casefold: one spelling, one case, and no invisible characters.
  return TrimSpaces(
      Normalize(name, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
}

std::optional<UserName> UserName::Parse(std::string_view typed) {
  UserName name{TrimSpaces(typed)};
  // Unicode promises that a key stays the same only for code points that it has assigned.
  if (NameKey(typed).empty() || HasUnassigned(typed)) return std::nullopt;
  if (CountCharacters(NormalizeNfc(name.shown)) > kLongestName) return std::nullopt;
  return name;
}

}  // namespace web
