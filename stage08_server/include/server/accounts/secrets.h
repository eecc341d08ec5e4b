// Passwords and tokens, on libsodium. Any thread may call these, but the first two take
// 10 ms or more on purpose, so never a loop.
#pragma once

#include <string>
#include <string_view>

namespace web {

// An Argon2id hash, in a string that also holds its random salt and its cost.
std::string HashPassword(std::string_view password);
bool PasswordMatches(std::string_view password, const std::string& hash);

// 128 random bits, as 32 hex digits.
std::string RandomToken();

// 64 hex digits. A token cannot be guessed, so a fast hash is enough for it.
std::string HashToken(std::string_view token);

}  // namespace web
