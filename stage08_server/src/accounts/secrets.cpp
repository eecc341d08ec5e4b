#include "server/accounts/secrets.h"

#include <sodium.h>

#include <new>
#include <span>
#include <stdexcept>

#include "server/accounts/support/stored_hash.h"

namespace web {

namespace {

// The least that OWASP recommends for Argon2id.
constexpr unsigned long long kPasses = 2;
constexpr size_t kMemory = 19 * 1024 * 1024;

void SetUpSodium() {
  static const bool failed = sodium_init() < 0;
  if (failed) throw std::runtime_error("cannot set up libsodium");
}

std::string Hex(std::span<const unsigned char> bytes) {
  std::string hex(2 * bytes.size(), '\0');
  sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
  return hex;
}

}  // namespace

// Task 1 [Passwords]: hash a password with Argon2id.
std::string HashPassword(std::string_view password) {
  SetUpSodium();
  char hash[crypto_pwhash_STRBYTES];
  if (crypto_pwhash_str_alg(hash, password.data(), password.size(), kPasses, kMemory,
                            crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw std::bad_alloc();
  }
  return hash;
}

// Task 1 [Passwords]: check a password against a stored hash.
bool PasswordMatches(std::string_view password, const std::string& hash) {
  SetUpSodium();
  const std::optional<StoredHash> stored = StoredHash::Parse(hash);
  if (!stored) return false;
  unsigned char digest[sizeof stored->digest];
  if (crypto_pwhash(digest, sizeof digest, password.data(), password.size(), stored->salt,
                    stored->passes, stored->memory, crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw std::bad_alloc();  // Not `false`: the password may be right.
  }
  return sodium_memcmp(digest, stored->digest, sizeof digest) == 0;
}

std::string RandomToken() {
  SetUpSodium();
  unsigned char bytes[16];
  randombytes_buf(bytes, sizeof bytes);
  return Hex(bytes);
}

std::string HashToken(std::string_view token) {
  SetUpSodium();
  unsigned char hash[crypto_hash_sha256_BYTES];
  crypto_hash_sha256(hash, reinterpret_cast<const unsigned char*>(token.data()),
                     token.size());
  return Hex(hash);
}

}  // namespace web
