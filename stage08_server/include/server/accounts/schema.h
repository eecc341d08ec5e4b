// The tables of accounts and logins. main()'s thread calls this once, at start-up.
#pragma once

#include "sqlpool/sql_pool.h"

namespace web {

inline constexpr int64_t kSchemaVersion = 1;

// Makes the tables if they are missing. Several servers may do so at once.
// Throws, and changes nothing, if a newer version of this program made them.
void PrepareTables(SqlPool& pool);

}  // namespace web
