// Passwords and tokens, on libsodium. Any thread may call these. But the first two are
// slow on purpose, 10 ms or more, so an event loop must not call them.
#pragma once

#include <string>
#include <string_view>

namespace web {

// The hash is Argon2id, in a string that also holds its random salt and its cost.
// Both throw std::bad_alloc if there is not enough memory to compute it.
std::string HashPassword(std::string_view password);
bool PasswordMatches(std::string_view password, const std::string& hash);

// 128 random bits, as 32 hex digits.
std::string RandomToken();

// 64 hex digits. A token cannot be guessed, so a fast hash is enough for it.
std::string HashToken(std::string_view token);

}  // namespace web
