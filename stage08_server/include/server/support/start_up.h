// The steps of starting that can fail for reasons that the user can mend. Each throws an
// exception that gives the cause and the fix. Only main()'s thread calls them.
#pragma once

#include <memory>

#include "buffer/unique_fd.h"
#include "http/static_files.h"
#include "server/config.h"
#include "server/uploads/upload_store.h"
#include "sqlpool/sql_pool.h"

namespace web {

UniqueFd OpenPort(const Config& config);

// The root or the bundled site, with all of the server's own data hidden.
StaticFiles OpenRoot(const Config& config);

// Points the default Logger at the log folder.
void OpenLog(const Config& config);

// Connects, and makes the database and its tables if need be.
std::unique_ptr<SqlPool> OpenDatabase(const SqlOptions& options, size_t connections);

UploadStore OpenUploads(const Config& config);

}  // namespace web
