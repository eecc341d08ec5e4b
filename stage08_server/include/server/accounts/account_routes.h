// The HTTP side of Accounts: /register, /login, /welcome, /logout, and "needs a login".
// Everything that is passed in must live until the server and the pools have stopped.
#pragma once

#include <optional>

#include "http/router.h"
#include "server/accounts/accounts.h"
#include "server/support/pages/layout.h"

namespace web {

// Routes that hash a password run on `hashing_pool`, and the others on `io_pool`. So many
// users who are logging in cannot delay those who are logged in already.
void AddAccountRoutes(Router& router, Layout& layout, Accounts& accounts,
                      ThreadPool& hashing_pool, ThreadPool& io_pool, bool secure_cookies);

// Returns the user whose cookie `request` has. It blocks, so call it on a pool.
std::optional<User> UserOf(const Request& request, Accounts& accounts);

// A check for Route::AddBlockingCheck(). The handler then calls request.Attached<User>().
// Without a login, a browser is sent to the login form, and a program gets 403.
RequestCheck NeedsLogin(Accounts& accounts);

}  // namespace web
