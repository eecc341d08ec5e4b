// StoredHash is the parts of a string that HashPassword() has returned:
//
//     $argon2id$v=19$m=MEMORY,t=PASSES,p=1$SALT$DIGEST
//
// libsodium can check such a string itself, with crypto_pwhash_str_verify(). But version
// 1.0.18 reports a lack of memory exactly as it reports a wrong password.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace web {

struct StoredHash {
  // Returns nothing if `text` is damaged.
  static std::optional<StoredHash> Parse(const std::string& text);

  unsigned long long passes;
  size_t memory;  // In bytes.
  unsigned char salt[16];
  unsigned char digest[32];
};

}  // namespace web
