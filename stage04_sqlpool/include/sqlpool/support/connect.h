// Opens a connection in the same way with MariaDB's client library and with Oracle's.
// Any thread may call these functions.
#pragma once

#include <mysql.h>

#include <memory>

#include "sqlpool/sql_connection.h"

namespace web {

using MysqlHandle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;

// Each thread must call this before it calls the library. Only its first call does work.
void SetUpClientLibrary();

// Connects and logs in. Throws SqlError, and does so at once if `options.stop` gets a
// stop request meanwhile.
MysqlHandle ConnectToDatabase(const SqlOptions& options);

}  // namespace web
