#include "server/accounts/secrets.h"

#include <sodium.h>

#include <span>
#include <stdexcept>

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
  return crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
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
