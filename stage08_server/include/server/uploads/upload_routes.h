// /files and /files/NAME: a user's own uploads. Every route runs on `pool`.
// Add them before the server starts. Router says how long what is passed in must live.
#pragma once

#include "http/router.h"
#include "server/accounts/accounts.h"
#include "server/pages/layout.h"
#include "server/uploads/upload_store.h"

namespace web {

void AddUploadRoutes(Router& router, Layout& layout, Accounts& accounts,
                     const UploadStore& store, ThreadPool& pool, uint64_t max_upload);

}  // namespace web
