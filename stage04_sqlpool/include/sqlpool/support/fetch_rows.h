// Copies the result of a prepared statement into strings.
#pragma once

#include <mysql.h>

#include <optional>
#include <vector>

#include "sqlpool/sql_connection.h"

namespace web {

// All the rows of a statement that has just run, or nothing if the library fails.
std::optional<std::vector<SqlRow>> FetchRows(MYSQL_STMT* statement);

}  // namespace web
