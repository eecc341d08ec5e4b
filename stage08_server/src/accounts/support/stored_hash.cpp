#include "server/accounts/support/stored_hash.h"

#include <sodium.h>

#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

namespace web {

namespace {

// Each of these reads `prefix` and a value from the front of `text`, and removes them.

bool TakeNumber(std::string_view& text, std::string_view prefix, uint32_t& number) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<size_t>(result.ptr - text.data()));
  return result.ec == std::errc();
}

bool TakeBase64(std::string_view& text, std::string_view prefix,
                std::span<unsigned char> bytes) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  const std::string_view encoded = text.substr(0, text.find('$'));
  text.remove_prefix(encoded.size());
  size_t size = 0;
  return sodium_base642bin(bytes.data(), bytes.size(), encoded.data(), encoded.size(),
                           nullptr, &size, nullptr,
                           sodium_base64_VARIANT_ORIGINAL_NO_PADDING) == 0 &&
         size == bytes.size();
}

}  // namespace

std::optional<StoredHash> StoredHash::Parse(const std::string& text) {
  StoredHash hash{};
  uint32_t kibibytes = 0;
  uint32_t passes = 0;
  std::string_view rest = text;
  if (!TakeNumber(rest, "$argon2id$v=19$m=", kibibytes) ||
      !TakeNumber(rest, ",t=", passes) || !TakeBase64(rest, ",p=1$", hash.salt) ||
      !TakeBase64(rest, "$", hash.digest) || !rest.empty()) {
    return std::nullopt;
  }
  hash.passes = passes;
  hash.memory = size_t{kibibytes} * 1024;
  if (hash.passes == 0 || hash.memory < crypto_pwhash_MEMLIMIT_MIN) return std::nullopt;
  return hash;
}

}  // namespace web
