// /register, /login, /welcome and /logout: the forms and the cookie in front of Accounts.
// Add them before the server starts. Router says how long what is passed in must live.
#pragma once

#include <optional>

#include "http/router.h"
#include "server/accounts/accounts.h"
#include "server/pages/layout.h"

namespace web {

// Routes that hash a password run on `hashing`, and the others on `waiting`, so that a
// crowd that is logging in does not hold up those who are in already.
void AddAccountRoutes(Router& router, Layout& layout, Accounts& accounts,
                      ThreadPool& hashing, ThreadPool& waiting, bool secure_cookies);

// Who sent `request`, by its cookie. It blocks, so it is for routes on a pool.
std::optional<User> UserOf(const Request& request, Accounts& accounts);

}  // namespace web
