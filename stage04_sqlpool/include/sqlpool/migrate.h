// Migrate() brings the tables of one feature up to date. Call it at each start:
//
//     Migrate(pool, "board", {"CREATE TABLE posts (id SERIAL PRIMARY KEY, text TEXT)",
//                             "ALTER TABLE posts ADD COLUMN author TEXT"});
//
// Each step is one statement, and runs once in the life of the database, in order. That
// holds even if two servers start at once, or one is killed halfway. To change a table
// later, add a step at the end of the list.
#pragma once

#include <string_view>
#include <vector>

#include "sqlpool/sql_pool.h"

namespace web {

// Throws SqlError if a step fails; the next call starts again at that step. Throws
// std::runtime_error if the database has run more steps than these, or different ones.
void Migrate(SqlPool& pool, std::string_view feature,
             const std::vector<std::string_view>& steps);

}  // namespace web
