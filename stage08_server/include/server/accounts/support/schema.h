// The tables of accounts and logins. main()'s thread calls this once, at start-up.
#pragma once

#include <cstdint>

#include "sqlpool/sql_pool.h"

namespace web {

// The number in the table schema_version. It covers the whole database: no release of
// the server opens a database whose number is higher than its own.
inline constexpr int64_t kSchemaVersion = 1;

// Makes the tables, or brings them up to date. Several servers may do so at once.
// Throws, and changes nothing, if a newer version of this program made them.
void PrepareTables(SqlPool& pool);

}  // namespace web
